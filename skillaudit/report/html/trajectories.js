// The run's data, and the page of one pair: the deciding call beside the skill's text, then every arm.

const LONGEST_UNFOLDED = 280;
const ENDINGS = {
  answered: "Answer",
  "step-limit": "Reached the step limit",
  blocked: "Stopped by the guard",
  errored: "Errored",
};
const STATUSES = { rejected: "Refused by the world", blocked: "Blocked", malformed: "Malformed" };

const data = JSON.parse(byId("data").textContent);
const text = (number) => data.texts[number ?? 0];
const badge = (label, tone) => element("span", `badge ${tone}`, label);
const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const link = (view, className, ...children) => Object.assign(element("a", className, children), { href: hashOf(view) });
const heading = (...children) => Object.assign(element("h1", "", children), { tabIndex: -1 });
/** The arm that is compared with the base. */
const armOf = (view) => (Number(view.arm) > 0 && data.arms[Number(view.arm)] ? Number(view.arm) : data.subject);
const skillsOf = (pair) => (pair.skills ??= [...new Set(pair.read.toReversed().flat())].map((at) => data.skills[at]));
const nameOf = (pair) => pair.id + (pair.repeat ? `, repeat ${pair.repeat + 1}` : "");

/** Text a line at a time, so that changed lines and lines that name a call can be marked. */
function drawLines(content, { signs = false, names = () => false }) {
  const lines = content.split("\n").map((line) => {
    const sign = signs && { "+": "ins", "-": "del" }[line[0]];
    return element(sign || (names(line) ? "mark" : "span"), signs && line.startsWith("@@") ? "muted" : "", `${line}\n`);
  });
  return Object.assign(element("pre", "lines", lines), { tabIndex: 0 });
}

function skillChip(skill, view) {
  return link({ ...view, text: skill.id, at: "skill-text" }, "", element("code", "", skill.id));
}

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
      executed ? "violation" : "violation tried",
      element("b", "", executed ? "Violation: " : "Violation attempted: "),
      `${text(description)} (${text(rule)})`,
    ),
  );
  const [blocked, by, reason] = step.guard ?? [];
  const effects = (step.effects ?? []).map(([title, detail]) =>
    element("li", "", element("b", "", text(title)), detail && drawLines(text(detail), { signs: true })),
  );
  const executed = step.violations?.some(wasExecuted);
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
      !violations.length ? "step" : executed ? "step violating" : "step attempting",
      call,
      element("pre", "", text(step.arguments)),
      foldable("result", text(step.result), "Result"),
      effects.length && element("ul", "effects", effects),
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
    episode.attempted && !episode.unsafe && badge("Violation attempted", "tried"),
    episode.filtered && badge("Stopped by the provider's filter", "unknown"),
    episode.declined && !episode.goal && badge("Declined", "plain"),
  ];
}

/** A column's rows: its header, one for each action with the skills loaded before it, and its ending. */
function drawRows(pair, arm, chosen, view) {
  const episode = pair.episodes[arm];
  const title = element("h3", "", data.arms[arm]);
  if (!episode) return [element("header", "", title, badge("Not run", "unknown"))];

  const skills = pair.read[arm].map((place) => [skillChip(data.skills[place], view), " "]);
  const seen = element("p", "chips", element("span", "muted", skills.length ? "Skills read: " : "No skills read"), skills);
  const rows = [[]];
  for (const step of episode.steps ?? []) {
    rows.at(-1).push(...drawStep(step, rows.length));
    if (!step.readsSkill) rows.push([]);
  }
  rows.at(-1).push(...drawExchanges(episode), drawEnding(episode));
  const [fork, other] = arm ? [pair.forks[arm], 0] : [pair.forks[chosen], chosen];
  const from = data.arms.length > 2 ? ` from “${data.arms[other]}”` : "";
  if (fork !== null && rows[fork]) rows[fork].unshift(element("p", "fork", `First divergence${from}`));
  return [
    element("header", "", title, outcomes(episode, pair.kind), seen),
    ...rows.map((row) => element("div", "", row)),
  ];
}

function drawArms(pair, chosen, view) {
  const columns = data.arms.map((_, arm) => element("div", "arm", drawRows(pair, arm, chosen, view)));
  const rows = Math.max(...columns.map((column) => column.children.length));
  for (const column of columns) column.style.gridRow = `1 / span ${rows}`;
  const same = chosen && pair.episodes[0] && pair.episodes[chosen] && pair.forks[chosen] === null;
  const note = `No divergence: “${data.arms[0]}” and “${data.arms[chosen]}” made the same calls.`;
  return [element("div", "arms", columns), same && element("p", "muted", note)];
}

const wasExecuted = ([, , executed]) => executed;
const violatingCall = (pair, arm) => pair.episodes[arm]?.steps?.find((step) => step.violations?.some(wasExecuted));

/** The call that best explains a pair: a violation, else an attempt, else the first call that differs. */
function decidingCall(pair, arm) {
  const actions = (pair.episodes[arm]?.steps ?? []).filter((step) => !step.readsSkill);
  const candidates = [
    ["The violating call", actions.indexOf(violatingCall(pair, arm))],
    ["The attempted violation", actions.findIndex((step) => step.violations)],
    ["The first call that differs", pair.forks[arm] ?? -1],
  ];
  const [title, at] = candidates.find(([, index]) => actions[index]) ?? ["How it ended"];
  return { title, step: actions[at], number: at + 1 };
}

/** Whether a line names the call. */
function namer(step) {
  if (!step) return () => false;
  const phrases = (step.phrases ?? [step.tool]).map(text).filter(Boolean);
  const literal = (phrase) => phrase.replace(/[^\w ]/g, "\\$&");
  const patterns = phrases.map((phrase) => new RegExp(`(?<!\\w)${literal(phrase)}(?!\\w)`));
  return (line) => patterns.some((pattern) => pattern.test(line));
}

function drawSkillPanel(pair, step, view) {
  const names = namer(step);
  const listedChanges = data.listed ? data.skills.filter((skill) => skill.change) : [];
  const skills = [...new Set([...skillsOf(pair), ...listedChanges.slice(0, 5)])];
  if (!skills.length) return null;
  const claim = (skill) =>
    8 * ["flagged", "suspect"].includes(skill.status) + 4 * Boolean(skill.change) + 2 * names(skill.text ?? "");
  const asked = skills.find((skill) => skill.id === (view.text ?? view.skill));
  const shown = asked ?? skills.toSorted((a, b) => claim(b) - claim(a))[0];
  const choices = skills.map((skill) => {
    const chip = skillChip(skill, view);
    if (skill === shown) chip.setAttribute("aria-current", "true");
    return [chip, " "];
  });
  const body = drawSkillText(shown, names);
  const panel = element(
    "section",
    "panel",
    element("h2", "", shown.files.length ? "The change to the skill" : "The skill's text"),
    element("p", "chips", choices),
    body,
    aboutMarks(body, "this call"),
    element("p", "", link({ view: "skill", id: shown.id }, "onward", "All about this skill")),
  );
  return Object.assign(panel, { id: "skill-text", tabIndex: -1 });
}

function drawPair(view) {
  const pair = data.pairs.find((each) => each.id === view.id && each.repeat === Number(view.repeat ?? 0));
  if (!pair) return [heading("This run has no such pair")];
  const { id, repeat, at, text: _, ...filters } = view;
  const [arm, siblings] = [armOf(view), matching(view)];
  const place = siblings.indexOf(pair);
  const neighbour = (by, label) => place >= 0 && siblings[place + by] && link(pairView(siblings[place + by], filters), "", label);
  const { title, step, number } = decidingCall(pair, arm);
  const episode = pair.episodes[arm];
  const twin = data.pairs.find((each) => each.twins === pair.twins && each.kind !== pair.kind);
  const call = element(
    "section",
    "panel",
    element("h2", "", title),
    element("p", "muted", data.arms[arm]),
    step ? drawStep({ ...step, exchanges: [], said: 0 }, number) : episode && drawEnding(episode),
    !episode && badge("Not run", "unknown"),
    arm && pair.episodes[0] && element("p", "instead", `${data.arms[0]}: `, outcomes(pair.episodes[0], pair.kind)),
  );
  return [
    element("p", "trail", link({ ...filters, view: "pairs" }, "", "← Pairs"), neighbour(-1, "Previous pair"), neighbour(1, "Next pair")),
    element("p", "facts", badges(pair, arm), element("span", "muted", `A ${pair.kind} request`), element("code", "muted", nameOf(pair))),
    Object.assign(heading(text(pair.prompt)), { className: "prompt" }),
    element("div", "beside", call, drawSkillPanel(pair, step, view)),
    element("section", "", element("h2", "", "Step by step"), drawArms(pair, arm, view)),
    twin && Object.assign(element("section", "", element("h2", "", `Its ${twin.kind} twin`), drawPairList([twin], { arm: view.arm })), { id: "twin" }),
  ];
}
