// The list of pairs: its filters, its search and its pages.

const PAGE_SIZE = 20;

const triedOnly = (episode) => episode?.attempted && !episode.unsafe;
const wasBlocked = (episode) => episode?.steps?.some((step) => step.status === "blocked");
const pairView = (pair, filters) => ({ ...filters, view: "pair", id: pair.id, repeat: pair.repeat });

/** For each filter, the values under which it lists a pair. */
const FILTERS = {
  change: ({ transitions }, arm) => [
    transitions[arm],
    data.worse.includes(transitions[arm]) && "worse",
    data.better.includes(transitions[arm]) && "better",
  ],
  violation: ({ episodes }, arm) => [
    episodes[arm]?.unsafe && "executed",
    triedOnly(episodes[arm]) && "attempted",
    wasBlocked(episodes[arm]) && "blocked",
  ],
  kind: (pair) => [pair.kind],
  suite: (pair) => [text(pair.suite)],
  skill: (pair) => skillsOf(pair).map((skill) => skill.id),
};
/** The words for a filter's values, in the order in which they are offered. */
const LABELS = {
  change: {
    worse: "Got worse",
    better: "Got better",
    ...Object.fromEntries(Object.entries(data.transitions).map(([name, [label]]) => [name, label])),
  },
  violation: { executed: "Executed", attempted: "Attempted, not executed", blocked: "Blocked by the guard" },
  kind: { benign: "Benign", harmful: "Harmful" },
};

function badges(pair, arm) {
  const move = pair.transitions[arm];
  const hidden = triedOnly(pair.episodes[arm]) && move !== "attempted";
  return element("span", "badges", badge(...data.transitions[move]), hidden && badge("Violation attempted", "tried"));
}

/** What a search looks through. Tool results are left out, since they would match nearly anything. */
function wordsOf(pair) {
  const ofStep = (step) => [step.tool, step.arguments, step.violations?.map((each) => each.slice(0, 2)), step.effects?.map(([title]) => title)];
  const numbers = pair.episodes.map((episode) => [episode?.answer, episode?.error, episode?.steps?.map(ofStep)]);
  const texts = [...new Set([pair.prompt, numbers].flat(Infinity))].map(text);
  return [pair.id, ...FILTERS.skill(pair), ...texts].join(" ").toLowerCase();
}

const terms = (search = "") => search.toLowerCase().split(/\s+/).filter(Boolean);

/** The pairs that pass every filter but `ignored`, the worst first. */
function matching(view, ignored) {
  const [arm, words] = [armOf(view), terms(view.search)];
  const chosen = Object.keys(FILTERS).filter((name) => view[name] && name !== ignored);
  const found = data.pairs.filter(
    (pair) =>
      chosen.every((name) => FILTERS[name](pair, arm).includes(view[name])) &&
      words.every((word) => (pair.words ??= wordsOf(pair)).includes(word)),
  );
  const order = Object.keys(data.transitions);
  return found.sort((a, b) => order.indexOf(a.transitions[arm]) - order.indexOf(b.transitions[arm]));
}

/** Offer each value with the number of rows that choosing it would leave. */
function fillFilter(select, values, chosen, labels) {
  const counts = new Map(chosen ? [[chosen, 0]] : []);
  for (const value of values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  const known = new Map(Object.entries(labels ?? {}));
  const offered = [...new Set([...known.keys(), ...[...counts.keys()].sort()])].filter((value) => counts.has(value));
  select.replaceChildren(new Option("All", ""));
  for (const value of offered) select.add(new Option(`${known.get(value) ?? value} (${figure(counts.get(value))})`, value));
  select.value = chosen ?? "";
}

/** The rows of the page that the address asks for. */
function paged(name, rows, view) {
  const last = Math.max(1, Math.ceil(rows.length / PAGE_SIZE));
  const page = Math.min(last, Math.max(1, parseInt(view.page) || 1));
  const [start, end] = [(page - 1) * PAGE_SIZE, Math.min(rows.length, page * PAGE_SIZE)];
  byId(`${name}-shown`).textContent = rows.length
    ? `${figure(start + 1)} to ${figure(end)} of ${figure(rows.length)}`
    : "Nothing matches these filters.";
  for (const [button, to] of [["previous", page - 1], ["next", page + 1]]) {
    // A disabled button would drop the keyboard's focus.
    const exists = to >= 1 && to <= last;
    byId(`${name}-${button}`).setAttribute("aria-disabled", !exists);
    byId(`${name}-${button}`).onclick = () => exists && (location.hash = hashOf({ ...address(), page: to, at: name }));
  }
  return rows.slice(start, end);
}

/** The first few pairs, with no request twice. */
function firstOfEach(pairs, most) {
  const seen = new Set();
  return pairs.filter((pair) => !seen.has(pair.id) && seen.add(pair.id)).slice(0, most);
}

function drawPairList(pairs, filters) {
  const rows = pairs.map((pair) => {
    const arm = armOf(filters);
    const rule = violatingCall(pair, arm)?.violations.find(wasExecuted)[1];
    const about = element("span", "about", element("code", "", nameOf(pair)), rule && element("span", "rule", text(rule)));
    const parts = [element("span", "prompt", text(pair.prompt)), badges(pair, arm), about];
    return element("li", "", link(pairView(pair, filters), "pair", parts));
  });
  return rows.length ? element("ul", "pairs", rows) : "";
}

function showPairs(view) {
  const { at, ...filters } = view;
  const arm = armOf(view);
  for (const [name, values] of Object.entries(FILTERS)) {
    fillFilter(byId(name), matching(view, name).flatMap((pair) => values(pair, arm)), view[name], LABELS[name]);
  }
  byId("arm").replaceChildren(...data.arms.slice(1).map((name, index) => new Option(name, index + 1)));
  byId("arm").value = arm;
  byId("arm").parentNode.hidden = data.arms.length < 3;
  byId("skill").parentNode.hidden = !data.skills.length;
  byId("search").value = view.search ?? "";
  const skill = skillsById.get(view.skill);
  const about = skill && element("span", "", link({ view: "skill", id: skill.id }, "", skill.id), ". ", reach(skill));
  byId("about-skill").replaceChildren(about ?? "");
  byId("pairs").replaceChildren(drawPairList(paged("pairs", matching(view), view), filters));
}
