// Which values explain a subformula's value: its operands' values, theirs, and so on down.

// For each: whether it looks ahead, and the value of its last operand that settles it.
const SEARCHES = {
  always: [true, "F"],
  eventually: [true, "T"],
  until: [true, "T"],
  release: [true, "F"],
  historically: [false, "F"],
  once: [false, "T"],
  since: [false, "T"],
  triggered: [false, "F"],
};

/** A map from each subformula to the positions at which it explains `formula` at `position`. */
function reasons(formula, position, timeline) {
  const found = new Map();
  const searched = new Map();
  const waiting = [[formula, position]];
  while (waiting.length) {
    const [node, at] = waiting.pop();
    if (at === null || !addTo(found, node, at)) continue;
    if (node.operator in SEARCHES) {
      // An unbounded search that meets an earlier one would go on as that did. Stopping there
      // keeps `G F p` linear.
      const met = node.bounds ? new Map() : searched;
      for (const pair of search(node, at, timeline, met)) waiting.push(pair);
    } else {
      for (const pair of operandsThatDecide(node, at, timeline)) waiting.push(pair);
    }
  }
  return found;
}

/** Add to a map of sets, and say whether the item is new. */
function addTo(sets, key, item) {
  if (!sets.has(key)) sets.set(key, new Set());
  return !sets.get(key).has(item) && Boolean(sets.get(key).add(item));
}

function operandsThatDecide(node, at, timeline) {
  const { operands } = node;
  const value = node.values[at];
  const has = (wanted) => (operand) => operand.values[at] === wanted;
  const oneOf = (enough) =>
    enough.length ? [enough.find((o) => o.blamed) ?? enough[0]] : operands;
  let chosen = operands;
  switch (node.operator) {
    case "next":
      return [[operands[0], timeline.after(at)]];
    case "previous":
    case "weak-previous":
      return [[operands[0], timeline.before(at)]];
    case "and":
      if (value === "F") chosen = oneOf(operands.filter(has("F")));
      break;
    case "or":
      if (value === "T") chosen = oneOf(operands.filter(has("T")));
      break;
    case "implies":
      if (value === "T") chosen = oneOf(operands.filter((o, i) => has(i ? "T" : "F")(o)));
      break;
    case "if":
      if (!has("?")(operands[0])) chosen = [operands[0], operands[has("T")(operands[0]) ? 1 : 2]];
      break;
  }
  return chosen.map((operand) => [operand, at]);
}

function* search(node, start, timeline, met) {
  const [ahead, settling] = SEARCHES[node.operator];
  const move = (at) => (ahead ? timeline.after(at) : timeline.before(at));
  const goal = node.operands.at(-1);
  const guard = node.operands.length > 1 ? node.operands[0] : null;
  const settled = node.values[start] === settling;
  const [least, most] = node.bounds ?? [0, Infinity];
  let at = start;
  // Whole turns of the loop lead back to the same position.
  const turns = ahead && timeline.period ? Math.max(least - timeline.length, 0) : 0;
  const skipped = least - turns + (turns && turns % timeline.period);
  for (let offset = 0; offset < skipped && at !== null; offset++) at = move(at);
  for (let offset = least; offset <= most && at !== null && addTo(met, node, at); offset++) {
    if (settled && goal.values[at] === settling) return yield [goal, at];
    if (!settled) yield [goal, at];
    if (guard && settled) yield [guard, at];
    if (guard && !settled && ![settling, "?"].includes(guard.values[at])) return yield [guard, at];
    at = move(at);
  }
}

/** The parts of variables that an atom reads at a step. */
function readsAt(atom, step) {
  let [low, high] = [0, atom.reads.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (atom.reads[middle][0] <= step) low = middle + 1;
    else high = middle;
  }
  return low ? atom.reads[low - 1][1].map((part) => DATA.parts[part]) : [];
}
