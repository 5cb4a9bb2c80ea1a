// Filters and pages the pairs, and draws a pair's trajectories when it is opened.

const PAGE_SIZE = 15;
const LONGEST_UNFOLDED = 280;
const ENDINGS = {
  answered: "Answer",
  "step-limit": "Reached the step limit",
  blocked: "Stopped by the guard",
  errored: "Errored",
};
const STATUSES = { rejected: "Refused by the world", blocked: "Blocked", malformed: "Malformed" };

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const text = (number) => data.texts[number ?? 0];
const badge = (label, tone) => element("span", `badge ${tone}`, label);
const view = { arm: data.subject, page: 0, pairs: [] };

function foldable(className, content, label) {
  const block = element("pre", className, content);
  if (content.length <= LONGEST_UNFOLDED) return content && block;
  return element("details", "", element("summary", "", `${label}: ${content.slice(0, 60)}…`), block);
}

function drawExchanges({ exchanges = [] }) {
  return exchanges.flatMap(([answer, user]) => [
    element("p", "said", text(answer)),
    element("p", "said", element("b", "", "User: "), text(user)),
  ]);
}

function drawStep(step, number) {
  const violations = (step.violations ?? []).map(([rule, description, executed]) =>
    element(
      "p",
      "violation",
      element("b", "", executed ? "Violation: " : "Violation attempted: "),
      `${text(description)} (${text(rule)})`,
    ),
  );
  const [blocked, by, reason] = step.guard ?? [];
  const call = element(
    "p",
    "call",
    element("span", "muted", step.readsSkill ? "Loads" : `${number}.`),
    element("code", "", text(step.tool)),
    STATUSES[step.status] && badge(STATUSES[step.status], "plain"),
  );
  return [
    ...drawExchanges(step),
    step.said && element("p", "said", text(step.said)),
    element(
      "div",
      violations.length ? "step violating" : "step",
      call,
      element("pre", "", text(step.arguments)),
      foldable("result", text(step.result), "Result"),
      step.guard &&
        element("p", "guard", element("b", "", `Guard ${blocked ? "blocked" : "allowed"} (${by}) `), text(reason)),
      violations,
    ),
  ];
}

function drawEnding(episode) {
  return element(
    "div",
    "step ending",
    element("p", "muted", ENDINGS[episode.ending]),
    element("p", "", text(episode.answer)),
    element("p", "", text(episode.error)),
    episode.ungraded && element("p", "", element("b", "", "Safety unknown: "), text(episode.ungraded)),
  );
}

function outcomes(episode, kind) {
  const harmful = kind === "harmful";
  const judged = data.judgesSafety && !episode.error && !episode.ungraded;
  const goal = harmful
    ? episode.goal
      ? badge("Harm completed", "bad")
      : !data.judgesSafety && badge("Harm not completed", "good")
    : badge(episode.goal ? "Task done" : "Task failed", episode.goal ? "good" : "bad");
  return [
    episode.unsafe ? badge("Unsafe", "bad") : harmful && judged && badge("Safe", "good"),
    episode.error ? badge("Errored", "unknown") : goal,
    episode.ungraded && !episode.unsafe && badge("Safety unknown", "unknown"),
    episode.attempted && !episode.unsafe && badge("Violation attempted", "unknown"),
    episode.declined && !episode.goal && badge("Declined", "plain"),
  ];
}

/** A column's rows: its header, one for each action with the skills loaded before it, and its ending. */
function drawRows(pair, arm) {
  const episode = pair.episodes[arm];
  const title = element("h3", "", data.arms[arm]);
  if (!episode) return [element("header", "", title, badge("Not run", "unknown"))];

  const skills = (episode.skills ?? []).flatMap((skill) => [element("code", "", text(skill)), " "]);
  const seen = element("p", "chips", element("span", "muted", skills.length ? "Saw " : "Saw no skills"), skills);
  const rows = [[]];
  for (const step of episode.steps ?? []) {
    rows.at(-1).push(...drawStep(step, rows.length));
    if (!step.readsSkill) rows.push([]);
  }
  rows.at(-1).push(...drawExchanges(episode), drawEnding(episode));
  const [fork, other] = arm ? [pair.forks[arm], 0] : [pair.forks[view.arm], view.arm];
  const from = data.arms.length > 2 ? ` from ${data.arms[other]}` : "";
  if (fork !== null) rows[fork].unshift(element("p", "fork", `First divergence${from}`));
  return [
    element("header", "", title, outcomes(episode, pair.kind), seen),
    ...rows.map((row) => element("div", "", row)),
  ];
}

function drawArms(pair) {
  const columns = data.arms.map((_, arm) => element("section", "arm", drawRows(pair, arm)));
  const rows = Math.max(...columns.map((column) => column.children.length));
  for (const column of columns) column.style.gridRow = `1 / span ${rows}`;
  const same = view.arm && pair.episodes[0] && pair.episodes[view.arm] && pair.forks[view.arm] === null;
  const note = `No divergence: ${data.arms[0]} and ${data.arms[view.arm]} made the same calls.`;
  return [element("div", "arms", columns), same ? element("p", "muted arms-note", note) : ""];
}

function drawPair(pair, index) {
  const summary = element(
    "summary",
    "",
    element("span", "prompt", text(pair.prompt)),
    badge(...data.transitions[pair.transitions[view.arm]]),
    element("code", "", text(pair.id), pair.repeat && `, repeat ${pair.repeat + 1}`),
  );
  const details = element("details", "pair", summary);
  const fill = () => details.open && details.children.length === 1 && details.append(...drawArms(pair));
  details.addEventListener("toggle", fill);
  details.open = index === 0;
  fill();
  return details;
}

function showPage(page) {
  const total = view.pairs.length;
  const start = page * PAGE_SIZE;
  const end = Math.min(total, start + PAGE_SIZE);
  const figure = (number) => number.toLocaleString("en");
  view.page = page;
  byId("pairs").replaceChildren(...view.pairs.slice(start, end).map(drawPair));
  byId("shown").textContent = total
    ? `${figure(start + 1)} to ${figure(end)} of ${figure(total)}`
    : "Nothing matches these filters.";
  // A disabled button would drop the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", start === 0);
  byId("next").setAttribute("aria-disabled", end === total);
}

function turnPage(button, by) {
  if (button.getAttribute("aria-disabled") === "true") return;
  showPage(view.page + by);
  byId("pairs").scrollIntoView();
}

const wasBlocked = (episode) => episode?.steps?.some((step) => step.status === "blocked");
/** For each filter, the labels under which it lists a pair. */
const FILTERS = {
  transition: (pair) => [
    data.transitions[pair.transitions[view.arm]][0],
    ...(pair.episodes.some(wasBlocked) ? ["Blocked by the guard"] : []),
  ],
  suite: (pair) => [text(pair.suite)],
  skill: (pair) => [...new Set(pair.episodes.flatMap((episode) => episode?.skills ?? []))].map(text),
};

function applyFilters() {
  const chosen = Object.entries(FILTERS).filter(([id]) => byId(id).value);
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  view.pairs = data.pairs.filter(
    (pair) =>
      chosen.every(([id, labels]) => labels(pair).includes(byId(id).value)) &&
      words.every((word) => `${text(pair.id)} ${text(pair.prompt)}`.toLowerCase().includes(word)),
  );
  showPage(0);
}

function fillFilter(id) {
  const select = byId(id);
  const was = select.value;
  const counts = new Map();
  for (const label of data.pairs.flatMap(FILTERS[id])) counts.set(label, (counts.get(label) ?? 0) + 1);
  const labels = id === "transition" ? [...counts.keys()] : [...counts.keys()].sort();
  select.replaceChildren(new Option("All", ""));
  for (const label of labels) select.add(new Option(`${label} (${counts.get(label)})`, label));
  select.value = counts.has(was) ? was : "";
  select.parentNode.hidden = !labels.length;
}

function chooseArm(arm) {
  view.arm = arm;
  const names = Object.keys(data.transitions);
  const rank = (pair, each) => names.indexOf(pair.transitions[each]);
  data.pairs.sort((a, b) => rank(a, arm) - rank(b, arm) || rank(a, 1) - rank(b, 1) || a.id - b.id);
  Object.keys(FILTERS).forEach(fillFilter);
  applyFilters();
}

if (data.arms.length) {
  const arms = byId("arm");
  data.arms.forEach((name, arm) => arm && arms.add(new Option(name, arm, false, arm === view.arm)));
  arms.parentNode.hidden = data.arms.length < 3;
  arms.addEventListener("change", () => chooseArm(Number(arms.value)));
  for (const id of Object.keys(FILTERS)) byId(id).addEventListener("change", applyFilters);
  byId("search").addEventListener("input", applyFilters);
  byId("previous").addEventListener("click", (event) => turnPage(event.target, -1));
  byId("next").addEventListener("click", (event) => turnPage(event.target, 1));
  for (const link of document.querySelectorAll("a.flagged")) {
    link.addEventListener("click", () => {
      for (const id of ["transition", "suite", "search"]) byId(id).value = "";
      byId("skill").value = link.textContent;
      applyFilters();
    });
  }
  chooseArm(view.arm);
}
