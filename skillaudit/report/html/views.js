// Shows the view that the address names, and turns each control into a change of address.

const WORST_PAIRS = 4;
const RUN_TITLE = document.title;

const drawn = (draw) => (view, frame) => frame.replaceChildren(...draw(view).filter(Boolean));
const VIEWS = new Map([
  ["finding", () => {}],
  ["skills", showSkills],
  ["skill", drawn(drawSkill)],
  ["pairs", showPairs],
  ["pair", drawn(drawPair)],
]);

function showView(view, before) {
  const name = VIEWS.has(view.view) ? view.view : "finding";
  for (const each of document.querySelectorAll("[data-view]")) each.hidden = each.dataset.view !== name;
  for (const tab of document.querySelectorAll("[data-for]")) {
    tab.ariaCurrent = tab.dataset.for.split(" ").includes(name) ? "page" : null;
  }
  const frame = document.querySelector(`[data-view="${name}"]`);
  VIEWS.get(name)(view, frame);
  const title = frame.querySelector("h1");
  document.title = name === "finding" ? RUN_TITLE : `${view.id ?? title.textContent} · ${RUN_TITLE}`;
  if (before && ["view", "id", "repeat"].some((key) => view[key] !== before[key])) {
    title.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

for (const select of document.querySelectorAll(".filters select")) {
  select.addEventListener("change", () => {
    location.hash = hashOf({ ...address(), [select.id]: select.value, page: "", at: "" });
  });
}
for (const input of document.querySelectorAll(".filters input")) {
  input.addEventListener("input", () => {
    amend({ [input.id]: input.value, page: "", at: "" });
    showView(address());
  });
}

// Wherever a table names a skill or a request, the name leads to it.
const requestIds = new Set(data.pairs.map((pair) => pair.id));
for (const cell of document.querySelectorAll("td:first-child")) {
  const id = cell.textContent;
  if (skillsById.has(id)) cell.replaceChildren(link({ view: "skill", id }, "row", id));
  else if (requestIds.has(id)) cell.replaceChildren(link({ view: "pairs", search: id }, "row", id));
}
addEventListener("click", ({ target }) => {
  if (!target.closest("a") && getSelection().isCollapsed) target.closest("tr")?.querySelector("a.row")?.click();
});

for (const command of document.querySelectorAll(".command")) {
  const button = element("button", "", "Copy");
  button.addEventListener("click", async () => {
    // Where the clipboard is denied, the selection leaves the reader one key to press.
    getSelection().selectAllChildren(command);
    const copying = navigator.clipboard?.writeText(command.textContent).then(() => "Copied", () => null);
    button.textContent = (await copying) ?? "Selected";
  });
  command.after(button);
}

const worse = matching({ change: "worse" });
if (worse.length) {
  const all = link({ view: "pairs", change: "worse" }, "onward", `See all ${figure(worse.length)}`);
  byId("worst").lastElementChild.append(drawPairList(firstOfEach(worse, WORST_PAIRS), { change: "worse" }), element("p", "", all));
  byId("worst").hidden = false;
}
painters.push(showView);
