// The formula as it is written, with each subformula's value at the selected step.

const DEEPEST_UNDERLINE = 8;

function formulaLine(view, text) {
  const [whole] = view.formulas;
  // An invariant is written without the `[]` that heads its rows.
  const implicit = whole.operator === "always" && whole.text !== text && !text.startsWith("[]");
  const root = implicit && !whole.place ? whole.operands[0] : whole;
  const placed = (row) =>
    row.operands.flatMap((operand) => (operand.place ? [operand] : placed(operand)));

  /** Returns the element, and how many underlines are stacked in it. */
  function build(row, start, end) {
    const value = row.valueAt(view.position);
    const span = element("span", `subformula ${TRUTHS[value]}`);
    let [done, height] = [start, 0];
    const operands = placed(row).sort((a, b) => a.place[0] - b.place[0]);
    for (const operand of operands) {
      const [from, to] = operand.place;
      // A quantifier has an operand for each binding, and all are written in one place.
      const twins = operands.filter((other) => other.place[0] === from);
      if (from < done || to > end || operand !== (twins.find((twin) => twin.blamed) ?? twins[0]))
        continue;
      const [inner, stacked] = build(operand, from, to);
      span.append(text.slice(done, from), inner);
      [done, height] = [to, Math.max(height, stacked)];
    }
    span.append(text.slice(done, end), element("sub", "", value));
    span.style.paddingBottom = `${Math.min(height, DEEPEST_UNDERLINE) * 4}px`;
    span.classList.toggle("marked", !row.foldable && view.isMarked(row, view.position));
    span.onclick = (event) => {
      event.stopPropagation();
      view.explain(row, view.position);
    };
    return [span, height + 1];
  }

  const [line, height] = build(root, 0, text.length);
  const code = element("code", "", line);
  code.style.lineHeight = `calc(1.5em + ${Math.min(height, DEEPEST_UNDERLINE) * 8}px)`;
  return [element("span", "when", `at step ${view.timeline.stepAt(view.position)}`), code];
}
