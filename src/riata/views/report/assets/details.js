// The first tab: the causes, the selected value, and the selected step with its source.

const MOST_LISTED = 50;
const WIDTH = 48;
const LONGEST_VALUE = 400;

const section = (title, ...children) =>
  element("section", "", element("h2", "", title), ...children);
const more = (hidden) => hidden > 0 && element("p", "aside", `and ${hidden} more`);
const truthWord = (value) => element("b", TRUTHS[value], TRUTHS[value]);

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
  const runs = runsOf(causes);
  const items = runs
    .slice(0, MOST_LISTED)
    .map((cause) =>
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
          ...cause.reads.slice(0, MOST_LISTED).map((read) => readLine(cause, read)),
        ),
      ),
    );
  return section("Causes", element("div", "causes", ...items, more(runs.length - MOST_LISTED)));
}

function readLine(cause, [number, , value, written, action]) {
  const part = DATA.parts[number];
  if (part.text === cause.atom && action === ABSENT) return null;
  const fact = value === ABSENT ? " is absent" : ` = ${show(value, WIDTH * 2)}`;
  const name = part.text + (part.primed ? "'" : "");
  return element(
    "span",
    "read",
    element("code", "", name + fact),
    `, ${origin(written, DATA.actions[action])}`,
  );
}

function origin(step, action) {
  if (!step) return "as at the start";
  return action ? `set at step ${step} by ${actionText(action)}` : `since step ${step}`;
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
  const written = lastChange(row, position);
  return section(
    title,
    element("p", "", element("code", "", row.fullName)),
    element("pre", "value", value === ABSENT ? "absent" : layOut(value, WIDTH)),
    element("p", "aside", origin(timeline.stepAt(written), timeline.actionAt(written))),
  );
}

function lastChange(row, position) {
  while (position > 0 && !row.changesAt(position)) position--;
  return position;
}

function stepSection(view) {
  const { position, timeline } = view;
  const action = timeline.actionAt(position);
  const found = view.variables
    .filter((row) => row.changesAt(position))
    .flatMap((row) =>
      firstOf(changes(row.valueAt(position - 1), row.valueAt(position), row.name), MOST_LISTED),
    );
  return section(
    `Step ${timeline.stepAt(position)}`,
    action && element("p", "", element("code", "taken", actionText(action))),
    !found.length && element("p", "aside", position ? "Nothing changes." : "The initial state."),
    element("div", "changes", ...found.slice(0, MOST_LISTED).map(changeLine)),
    more(found.length - MOST_LISTED),
    action && excerptBlock(action.excerpt),
    position === timeline.steps - 1 &&
      timeline.period &&
      element("p", "aside", `Then ${timeline.ending()}.`),
  );
}

function changeLine({ place, sign, old, value }) {
  const verb = sign
    ? sign === "+"
      ? " gains "
      : " loses "
    : value === ABSENT
      ? " is gone"
      : " = ";
  const was = !sign && old !== ABSENT && element("span", "was", `  (was ${show(old, WIDTH)})`);
  return element("div", "", element("b", "", place), verb, show(value, LONGEST_VALUE), was);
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
