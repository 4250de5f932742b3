// The failing behaviour beside the passing one that is nearest to it, from where they part.

const STEPS_COMPARED = 30;
const MOST_ALIGNED = 400;

/** What a step of a trace does. The step after the last closes a loop. */
function deedAt(trace, step) {
  const closes = step === trace.actions.length;
  const state = closes ? trace.loop : step;
  const found = trace.variables.flatMap(({ name, values }) =>
    firstOf(changes(values[step - 1] ?? ABSENT, values[state], name), MOST_LISTED),
  );
  const action = DATA.actions[closes ? trace.loopAction : trace.actions[step]];
  const title = action ? actionText(action) : step ? "A step" : "The initial state";
  const keys = new Set(found.map(changeKey));
  return { step, title: title + (closes ? ` ↻ back to step ${trace.loop}` : ""), found, keys };
}

const changeKey = ({ place, sign, value }) => `${place} ${sign} ${value}`;

/** 0 for steps of different actions; otherwise up to 1, for steps that make the same changes. */
function likeness(one, other) {
  if (one.title !== other.title) return 0;
  const shared = [...one.keys].filter((key) => other.keys.has(key)).length;
  return (shared + 0.1) / (Math.max(one.keys.size, other.keys.size) + 0.1);
}

/** Pair the steps that are most alike, in order, so that one left out does not shift the rest. */
function aligned(left, right) {
  const best = Array.from({ length: left.length + 1 }, () => new Float64Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      const paired = best[i + 1][j + 1] + likeness(left[i], right[j]);
      best[i][j] = Math.max(paired, best[i + 1][j], best[i][j + 1]);
    }
  }
  const pairs = [];
  for (let [i, j] = [0, 0]; left[i] || right[j]; ) {
    const both = left[i] && right[j];
    if (both && best[i][j] === best[i + 1][j + 1] + likeness(left[i], right[j]))
      pairs.push([left[i++], right[j++]]);
    else if (!right[j] || (both && best[i][j] === best[i + 1][j])) pairs.push([left[i++], null]);
    else pairs.push([null, right[j++]]);
  }
  return pairs;
}

/** A step's number and its cell, which lists only what the other side does not do. */
function deedCells(deed, other) {
  if (!deed) return [element("th"), element("td", "aside", "no such step")];
  const title = element("code", "taken", cutText(deed.title, 120));
  title.classList.toggle("differs", !other || likeness(deed, other) < 1);
  const own = deed.found.filter((change) => !other?.keys.has(changeKey(change)));
  const changed = listed("changes", own, changeLine, WRITES_SHOWN);
  return [element("th", "", String(deed.step)), element("td", "", title, changed)];
}

function comparison(view, suspect) {
  const { partsAt, summary } = suspect.passing;
  const traces = [view.timeline.trace, DATA.traces[suspect.passing.trace]];
  const lengths = traces.map((trace) => trace.actions.length + (trace.loopAction !== ABSENT));
  const sides = traces.map((trace, side) =>
    range(partsAt, partsAt + MOST_ALIGNED - 1, lengths[side]).map((step) => deedAt(trace, step)),
  );
  const row = ([failing, passing]) =>
    element(
      "tr",
      failing?.step === suspect.step ? "suspected" : "",
      ...deedCells(failing, passing),
      ...deedCells(passing, failing),
    );
  const heads = ["", "Fails", "", "Passes"].map((text) => element("th", "", text));
  const isCut = Math.max(...lengths) > partsAt + MOST_ALIGNED;
  return element(
    "div",
    "comparison",
    element("p", "", summary),
    element("p", "aside", `They part at step ${partsAt}. Only the changes that differ are listed.`),
    element(
      "table",
      "",
      element("thead", "", element("tr", "", ...heads)),
      listed("", aligned(...sides), row, STEPS_COMPARED, "tbody"),
    ),
    isCut && element("p", "aside", `Only the first ${MOST_ALIGNED} steps of each are compared.`),
  );
}
