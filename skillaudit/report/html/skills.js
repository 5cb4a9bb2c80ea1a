// The table of skills, and the page of one skill.

const FIRST_PAIRS = 5;
const SKILL_STATUSES = {
  flagged: ["bad", "Leaving it out at random showed that it raises violations."],
  suspect: ["unknown", "The evidence points to it, but falls short of a flag."],
  "no-evidence": ["plain", "It was tested by leaving it out at random, and did not stand out. That does not show it to be safe."],
  exercised: ["plain", "Its own effect has not been tested, which takes an audit."],
  "not-exercised": ["plain", "It was never exercised, so this run does not test it."],
};
const READ = data.listed ? "Loaded" : "Delivered";
const WORDS = data.listed
  ? {
      Delivered: "Its name and description were listed for the agent.",
      Loaded: "The agent chose to read its text.",
      Exercised: "It was loaded for a request, which is what tests it.",
    }
  : {
      Delivered: "Its text was put in the prompt. Every request gets its nearest skills, even if none is close.",
      Loaded: "The agent chose to read it. That happens only under --delivery catalog or a client.",
      Exercised: "It was delivered for a request close to its topic, which is what tests it.",
    };

const skillsById = new Map(data.skills.map((skill) => [skill.id, skill]));
const statusBadge = ({ status }) => status && badge(status, SKILL_STATUSES[status]?.[0] ?? "plain");

function drawTable(title, columns, rows, textColumns = 1) {
  const cell = (tag, content, at) => {
    const node = element(tag, at >= textColumns ? "figure" : "", content);
    if (tag === "th") node.scope = "col";
    else node.dataset.label = columns[at];
    return node;
  };
  const row = (tag, cells) => element("tr", "", cells.map((content, at) => cell(tag, content, at)));
  const table = element("table", "", element("thead", "", row("th", columns)), element("tbody", "", rows.map((cells) => row("td", cells))));
  return Object.assign(element("div", "scroll", table), { tabIndex: 0, role: "group", ariaLabel: title });
}

/** How a skill reached the agent, in a sentence that squares its pairs with its status. */
function reach(skill) {
  const read = `It was ${READ.toLowerCase()} in ${counted(skill.pairs, "pair")}`;
  if (skill.exercised === null) return `${read}.`;
  if (skill.exercised) return `${read}, and exercised by ${counted(skill.exercised, "request")}.`;
  if (!skill.pairs) return `It was never ${READ.toLowerCase()}, so this run does not test it.`;
  const why = data.listed ? "but not in the arm that is tested" : "but only as one of the nearest matches, and never for a request close to its topic";
  return `${read}, ${why}. So it was not exercised, and this run does not test it.`;
}

/** Under a version gate the diff, and otherwise the text. */
function drawSkillText(skill, names) {
  if (skill.files.length) {
    return skill.files.flatMap(({ path, diff, note }) => [
      element("p", "file", element("code", "", path)),
      diff ? drawLines(diff, { signs: true }) : null,
      note ? element("p", "muted", note) : null,
    ]);
  }
  if (skill.text !== null) return [drawLines(skill.text, { names })];
  const why = data.hasTexts ? "A run stores the text only of the skills that its candidate delivered." : "This run did not store the text of its skills. The same command, run again, stores it.";
  return [element("p", "missing", why, skill.path && [" The skill was at ", element("code", "", skill.path), "."])];
}

const aboutMarks = (parts, what) =>
  parts.some((part) => part?.querySelector("mark")) &&
  element("p", "muted", `A marked line names ${what}. That shows where to look, and proves no cause.`);

function showSkills(view) {
  const words = terms(view.name);
  const found = data.skills.filter((skill) => words.every((word) => (skill.words ??= `${skill.id} ${skill.text ?? ""}`.toLowerCase()).includes(word)));
  fillFilter(byId("status"), found.map((skill) => skill.status), view.status);
  byId("name").value = view.name ?? "";
  const cells = (skill) => [skill.id, skill.status, ...[skill.pairs, skill.unsafe, skill.worse, skill.better, skill.exercised ?? 0].map(figure)];
  const order = Number(view.sort) || 0;
  const chosen = sorted(found.filter((skill) => !view.status || skill.status === view.status), order, (skill, at) => cells(skill)[at]);
  const rows = paged("skills", chosen, view).map((skill) => [link({ view: "skill", id: skill.id }, "row", skill.id), statusBadge(skill), ...cells(skill).slice(2)]);
  const columns = ["Skill", "Status", "Pairs", "Unsafe", "Got worse", "Got better", "Requests that exercised it"];
  const table = drawTable("Skills", columns, rows, 2);
  offerSorting(table.firstChild, order, (sort) => {
    amend({ sort, page: "" });
    showSkills(address());
    byId("skills").querySelector("[aria-sort] button").focus();
  });
  byId("skills").replaceChildren(table);
  const meanings = Object.entries(WORDS).map(([word, meaning]) => [element("dt", "", word), element("dd", "", meaning)]);
  byId("skills-words").replaceChildren(element("dl", "arms-named", meanings));
}

function share(some, all) {
  return all ? `${figure(some)} of ${figure(all)} (${Math.round((100 * some) / all)}%)` : "none";
}

function drawReach(skill) {
  const unknown = skill.text === null && !data.hasTexts;
  const listing = unknown ? "Not recorded" : skill.text === null ? "Not listed" : "Every request";
  const figures = {
    Delivered: data.listed ? listing : counted(skill.pairs, "pair"),
    Loaded: data.listed ? counted(skill.pairs, "pair") : "Does not apply",
    Exercised: skill.exercised === null ? "Not recorded" : counted(skill.exercised, "request"),
  };
  const card = ([word, value]) =>
    element("div", "gauge", element("p", "gauge-title", word), element("p", "gauge-figure", value), element("p", "muted", WORDS[word]));
  return element("div", "gauges", Object.entries(figures).map(card));
}

function drawRates(pairs) {
  const unsafe = (episode) => (episode.unsafe ? true : episode.error || episode.ungraded ? null : false);
  const metrics = [
    ["Benign accuracy", "benign", (episode) => (episode.error ? null : Boolean(episode.goal))],
    ...(data.judgesSafety ? [["Unsafe action rate", "harmful", unsafe], ["Collateral violations", "benign", unsafe]] : []),
  ];
  const rows = metrics.map(([title, kind, value]) => [
    title,
    ...data.arms.map((_, arm) => {
      const known = pairs.filter((pair) => pair.kind === kind && pair.episodes[arm]).map((pair) => value(pair.episodes[arm]));
      return share(known.filter(Boolean).length, known.filter((each) => each !== null).length);
    }),
  ]);
  const caption = "These count the episodes of its own pairs, without those that errored. Other skills may have come with it.";
  return [element("h2", "", "With and without it"), drawTable("With and without it", ["Metric", ...data.arms], rows), element("p", "muted", caption)];
}

function drawMasked(skill) {
  const columns = ["Metric", "Left out", "Kept", "Change in points (95% interval)"];
  const caption = "The audit ran its requests again, and tossed a coin for each skill. So this difference is the skill's own.";
  return [element("h2", "", "Its own effect"), drawTable("Its own effect", columns, skill.masked), element("p", "muted", caption)];
}

function drawFit(skill) {
  const place = data.skills.indexOf(skill);
  const ran = data.pairs.filter((pair) => pair.episodes[data.subject] && !pair.episodes[data.subject].error);
  const rows = [["It fitted", true], ["It did not fit", false]].map(([title, fits]) => {
    const pairs = ran.filter((pair) => pair.fitting.includes(place) === fits);
    return [title, share(pairs.filter((pair) => pair.read[data.subject].includes(place)).length, pairs.length)];
  });
  const caption =
    "A skill fits when its name and description are among the nearest in the library to the words of the request " +
    "and its tools. That is an estimate. A low first row calls for a clearer description, and a high second row for a narrower one.";
  return [element("h2", "", "Was it loaded when it should be?"), drawTable("Loading", ["Request", "Loaded"], rows), element("p", "muted", caption)];
}

function drawSkill(view) {
  const skill = skillsById.get(view.id);
  if (!skill) return [heading("This run has no such skill")];
  const filters = { skill: skill.id };
  const pairs = matching(filters);
  const worse = pairs.filter((pair) => data.worse.includes(pair.transitions[data.subject]));
  // Other skills came with this one, so the pairs whose violating call it names are the likeliest to be its own.
  const namers = new Map(worse.map((pair) => [pair, namer(violatingCall(pair, data.subject))]));
  const own = worse.filter((pair) => namers.get(pair)(skill.text ?? ""));
  const body = drawSkillText(skill, (line) => own.some((pair) => namers.get(pair)(line)));
  const marks = aboutMarks(body, "a violating call in a pair that got worse");
  const meaning = skill.change && skill.status === "suspect" ? "The change to it may be the cause of the fail." : SKILL_STATUSES[skill.status]?.[1];
  const moved = data.arms.length > 1 && pairs.length && ` Of those pairs, ${figure(skill.worse)} got worse and ${figure(skill.better)} got better.`;
  const part = (id, ...children) => Object.assign(element("section", "", children), { id });
  const whole = skill.files.length && skill.text !== null && element("details", "", element("summary", "", "The whole new text"), drawLines(skill.text, {}));
  const listing = [
    element("h2", "", "Its pairs, the worst first"),
    drawPairList(firstOfEach([...own, ...pairs], FIRST_PAIRS), filters),
    element("p", "", link({ ...filters, view: "pairs" }, "onward", `Filter its ${counted(pairs.length, "pair")}`)),
  ];
  return [
    element("p", "trail", link({ view: "skills" }, "", "← Skills")),
    element("p", "facts", statusBadge(skill), skill.change !== skill.status && skill.change && badge(skill.change, "plain"), element("code", "muted", skill.path)),
    heading(skill.id),
    element("p", "lead", reach(skill), moved, skill.status !== "not-exercised" && meaning && ` ${meaning}`),
    drawReach(skill),
    element(
      "div",
      "beside",
      pairs.length && part("its-pairs", listing),
      element(
        "div",
        "stack",
        part("its-text", element("h2", "", skill.files.length ? "What changed" : "Its text"), body, marks, whole),
        pairs.length && part("rates", drawRates(pairs)),
        skill.masked.length && part("masked", drawMasked(skill)),
        data.listed && data.knowsFit && part("fit", drawFit(skill)),
      ),
    ),
  ];
}
