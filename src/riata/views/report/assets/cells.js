// What one label, heading or cell of the table shows.

const TRUTHS = { T: "true", F: "false", "?": "unknown" };
const LONGEST_TIP = 600;

function headingCell(timeline, position) {
  const [step, pass] = [timeline.stepAt(position), timeline.passAt(position)];
  const action = timeline.actionAt(position);
  const starts = pass > 0 && step === timeline.loop;
  const cell = element(
    "div",
    `cell heading${pass ? " loop" : ""}${starts ? " loop-start" : ""}`,
    element("b", "", String(step)),
    action && element("span", "action", action.name),
    action && element("span", "args", action.args),
    starts && element("span", "pass", timeline.stutters ? "stutters" : pass > 1 ? `↻ ${pass}` : "↻ loop"),
  );
  cell.title = `Step ${step}${pass > 1 ? `, pass ${pass} through the loop` : ""}`;
  if (action) cell.title += `: ${actionText(action)}`;
  return cell;
}

function labelCell(row, depth, foldable) {
  const label = element(
    "div",
    `label${row.depth ? "" : " root"}`,
    element("span", foldable ? "fold" : "leaf", foldable && (row.open ? "▾" : "▸")),
    row.bindings && element("span", "bindings", row.bindings),
    element("span", "name", row.label),
  );
  label.style.paddingLeft = `${Math.min(depth, 12) * 1.5}ch`;
  label.title = row.fullName ?? row.text;
  return label;
}

function truthCell(row, position) {
  const value = row.valueAt(position);
  return element("div", `cell truth ${TRUTHS[value]}`, value);
}

/**
 * A value that fits its column is shown at every step. A wider one is shown by what changed,
 * and where it stays the same, once across the `free` columns up to the next change.
 */
function valueCell(row, position, room, free) {
  const value = row.valueAt(position);
  const changed = row.changesAt(position);
  const whole = row.isElement && value !== ABSENT ? "●" : show(value, room);
  const cell = element("div", `cell${changed ? " changed" : ""}`, whole);
  if (value === ABSENT) cell.classList.add("absent");
  if (whole.length <= room) return cell;
  const text = element("span", "", whole);
  cell.classList.add("spills");
  cell.replaceChildren(text);
  const old = changed ? row.valueAt(position - 1) : ABSENT;
  if (isCollection(old) && isCollection(value)) {
    const found = firstOf(changes(old, value), 4);
    text.textContent = found.map((change) => changeText(change, room)).join(", ");
  } else if (!changed) {
    text.textContent = free ? show(value, (room + 2) * free) : "";
    text.style.maxWidth = `calc(${free} * var(--column) - 2ch)`;
  }
  return cell;
}

function changeText({ place, sign, value }, room) {
  if (sign) return `${place} ${sign} ${show(value, room)}`.trim();
  return value === ABSENT ? `− ${place}` : `${place} ${show(value, room)}`.trim();
}
