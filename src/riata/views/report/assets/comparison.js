// The failing behaviour beside the passing one that is nearest to it, from where they part.

const STEPS_COMPARED = 30;

/** What a step of a trace does, or null past its end. The step after the last closes a loop. */
function deedAt(trace, step) {
  const closes = step === trace.actions.length && trace.loopAction !== ABSENT;
  if (step >= trace.actions.length && !closes) return null;
  const state = closes ? trace.loop : step;
  const found = trace.variables.flatMap(({ name, values }) =>
    firstOf(changes(values[step - 1] ?? ABSENT, values[state], name), MOST_LISTED),
  );
  const action = DATA.actions[closes ? trace.loopAction : trace.actions[step]];
  const title = action ? actionText(action) : step ? "A step" : "The initial state";
  return { title: title + (closes ? ` ↻ back to step ${trace.loop}` : ""), changes: found };
}

const changeKey = ({ place, sign, value }) => `${place} ${sign} ${value}`;

function deedCell(deed, other, ending) {
  if (!deed) return element("td", "aside", ending);
  const theirs = new Set(other?.changes.map(changeKey));
  const line = (change) => {
    const made = changeLine(change);
    made.classList.toggle("differs", !theirs.has(changeKey(change)));
    return made;
  };
  const title = element("code", "taken", cutText(deed.title, 120));
  title.classList.toggle("differs", deed.title !== other?.title);
  const own = deed.changes.toSorted((a, b) => theirs.has(changeKey(a)) - theirs.has(changeKey(b)));
  return element("td", "", title, listed("changes", own, line, WRITES_SHOWN));
}

function comparison(view, suspect) {
  const { partsAt, summary } = suspect.passing;
  const traces = [view.timeline.trace, DATA.traces[suspect.passing.trace]];
  const lengths = traces.map((trace) => trace.actions.length + (trace.loopAction !== ABSENT));
  const row = (step) => {
    const [failing, passing] = traces.map((trace) => deedAt(trace, step));
    return element(
      "tr",
      step === suspect.step ? "suspected" : "",
      element("th", "", String(step)),
      deedCell(failing, passing, step === lengths[0] && "It has failed."),
      deedCell(passing, failing, step === lengths[1] && "It ends here."),
    );
  };
  const steps = range(partsAt, Infinity, Math.max(...lengths));
  const heads = ["", "Fails", "Passes"].map((text) => element("th", "", text));
  return element(
    "div",
    "comparison",
    element("p", "", summary),
    partsAt > 1 && element("p", "aside", `Both begin with the same ${counted(partsAt - 1, "step")}.`),
    element("table", "", element("thead", "", element("tr", "", ...heads)), listed("", steps, row, STEPS_COMPARED, "tbody")),
  );
}
