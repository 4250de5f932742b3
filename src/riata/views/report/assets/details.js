// Beside the tabs: the causes, the selected value with the writes behind it, and the selected step.

const MOST_LISTED = 50;
const WIDTH = 48;
const LONGEST_VALUE = 400;
const LINKS_SHOWN = 12;
const WRITES_SHOWN = 6;

const section = (title, ...children) =>
  element("section", "", element("h2", "", title), ...children);
const truthWord = (value) => element("b", TRUTHS[value], TRUTHS[value]);

/** A text that may have been cut, and then a button that puts the whole in its place. */
function expandable(tag, className, text, whole) {
  const made = element(tag, className, text);
  if (/…$/m.test(text) || text.includes("…,"))
    made.append(" ", button("link", () => made.replaceChildren(whole()), "Show all"));
  return made;
}

const shortValue = (value, room) => expandable("span", "", show(value, room), () => show(value, Infinity));

/** A part that is an element of a set comes with the element as its value, or with the whole set. */
function factText(view, part, value) {
  const name = part.text + (part.primed ? "'" : "");
  if (value === ABSENT) return `${name} is absent`;
  const [row, key] = [view.rowOf(part), part.path.at(-1)];
  const isElement = row?.isElement && row.depth === part.path.length;
  if (isElement && (value === key || keysOf(value).includes(key)))
    return `${name} ∋ ${show(key, WIDTH * 2)}`;
  return `${name} = ${show(value, WIDTH * 2)}`;
}

/** The causes, with those that only repeat one at the following steps merged into it. */
function runsOf(causes) {
  const latest = new Map();
  const runs = [];
  for (const cause of causes) {
    const fact = JSON.stringify([cause.atom, cause.value, cause.bindings]);
    if (latest.get(fact)?.last === cause.step - 1) latest.get(fact).last++;
    else runs.push(latest.set(fact, { ...cause, last: cause.step }).get(fact));
  }
  return runs;
}

function causesSection(view, causes) {
  if (!causes.length) return null;
  const item = (cause) =>
    button(
      "cause",
      () => view.showCause(cause),
      element(
        "span",
        "when",
        cause.last > cause.step ? `steps ${cause.step}–${cause.last}` : `step ${cause.step}`,
      ),
      element(
        "span",
        "",
        element("code", "", oneLine(cause.atom)),
        " is ",
        truthWord(cause.value ? "T" : "F"),
        cause.bindings && element("span", "bindings", cause.bindings),
        ...cause.reads.slice(0, MOST_LISTED).map((read) => readLine(view, cause, read)),
      ),
    );
  return section("Causes", listed("causes", runsOf(causes), item, MOST_LISTED));
}

function readLine(view, cause, [number, step, value, changed, action]) {
  const part = DATA.parts[number];
  if (part.text === cause.atom && action === ABSENT) return null;
  const row = view.rowOf(part);
  const last = row && view.writes.last(row, step);
  const words = last?.isSame
    ? origin(last.step, view.timeline.actionAt(last.step), true)
    : origin(changed, DATA.actions[action]);
  return element("span", "read", element("code", "", factText(view, part, value)), `, ${words}`);
}

function origin(step, action, isSame) {
  if (!step) return "as at the start";
  if (!action) return `since step ${step}`;
  const by = cutText(actionText(action), 2 * WIDTH);
  return `set at step ${step} by ${by}${isSame ? ", to the value that it had" : ""}`;
}

function valueSection(view) {
  const { row, position, timeline } = view;
  if (!row) return null;
  const title = `Value at step ${timeline.stepAt(position)}`;
  const value = row.valueAt(position);
  if (row instanceof FormulaRow) {
    const bound = [];
    for (let above = row; above; above = above.parent)
      if (above.bindings) bound.unshift(above.bindings);
    const bindings = bound.length && element("span", "bindings", bound.join(", "));
    const fact = element(
      "p",
      "",
      element("code", "", row.label),
      " is ",
      truthWord(value),
      bindings,
    );
    return section(title, fact, excerptBlock(row.excerpt));
  }
  const { step, isSame } = view.writes.last(row, view.step);
  const text = value === ABSENT ? "absent" : layOut(value, WIDTH);
  return section(
    title,
    element("p", "", element("code", "", row.fullName)),
    expandable("pre", "value", text, () => layOut(value, WIDTH, true)),
    element("p", "aside", origin(step, timeline.actionAt(step), isSame)),
  );
}

function chainSection(view) {
  const { links, name } = view.highlight;
  if (!links?.length) return null;
  const sourceLine = ({ part, value, written }) =>
    element(
      "span",
      "read",
      "← ",
      element("code", "", factText(view, DATA.parts[part], value)),
      written ? `, from step ${written}` : ", as at the start",
    );
  const item = ({ step, change, sources }) => {
    const action = DATA.actions[view.writes.event(step).action];
    const made = button(
      "step-link",
      () => view.showWrite(step, change),
      element("span", "when", `step ${step}`),
      action && element("code", "taken", cutText(actionText(action), WIDTH)),
      element("code", "", change.text),
      ...sources.slice(0, 4).map(sourceLine),
      sources.length > 4 && element("span", "read", `and ${sources.length - 4} more parts`),
    );
    made.dataset.step = step;
    return made;
  };
  const title = element("h2", "", "The writes behind ", element("code", "", cutText(name, WIDTH)));
  return element("section", "", title, listed("chain", links, item, LINKS_SHOWN));
}

function stepSection(view) {
  const { position, timeline, closes } = view;
  const action = closes ? DATA.actions[timeline.trace.loopAction] : timeline.actionAt(position);
  const before = closes ? timeline.steps - 1 : position - 1;
  const found = (before < 0 ? [] : view.variables).flatMap((row) =>
    firstOf(changes(row.valueAt(before), row.valueAt(position), row.name), MOST_LINES),
  );
  const conditions = view.writes.event(view.turn)?.conditions.filter((c) => c.sources.length) ?? [];
  const condition = ({ text }) => element("div", "", text);
  const isLast = position === timeline.steps - 1 && timeline.period && !closes;
  const logged = !closes && timeline.trace.origins[view.step];
  const ending = `Then ${timeline.ending()}.`;
  return section(
    closes ? `Step ${timeline.steps}, back to step ${timeline.loop}` : `Step ${view.step}`,
    action && element("p", "", element("code", "taken", actionText(action))),
    logged && element("p", "aside", `In the log: ${logged}`),
    !found.length && element("p", "aside", before < 0 ? "The initial state." : "Nothing changes."),
    listed("changes", found, changeLine, MOST_LISTED),
    conditions.length && element("p", "aside", "It could be taken because:"),
    conditions.length && listed("changes conditions", conditions, condition, WRITES_SHOWN),
    isLast &&
      (timeline.stutters
        ? element("p", "", ending)
        : button("link", () => view.selectTurn(timeline.steps), ending)),
    action && excerptBlock(action.excerpt),
  );
}

function changeLine({ place, sign, old, value }) {
  const verb = { "+": " gains ", "−": " loses " }[sign] ?? (value === ABSENT ? " is gone" : " = ");
  const was = !sign && old !== ABSENT && element("span", "was", "  (was ", shortValue(old, WIDTH), ")");
  return element("div", "", element("b", "", place), verb, shortValue(value, LONGEST_VALUE), was);
}

function excerptBlock(number) {
  const excerpt = DATA.excerpts[number];
  if (!excerpt) return null;
  const lines = excerpt.text.split("\n").map((_, i) => excerpt.line + i);
  const text = [
    element("span", "was", excerpt.before),
    excerpt.text,
    element("span", "was", excerpt.after),
  ];
  return element(
    "figure",
    "source",
    element("figcaption", "", `${excerpt.file}:${excerpt.line}`),
    element("div", "", element("pre", "numbers", lines.join("\n")), element("pre", "", ...text)),
  );
}
