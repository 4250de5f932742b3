// The list of properties, the controls and the keys.

const VERDICTS = new Map([
  [true, "true"],
  [false, "false"],
  [null, "unknown"],
]);

let view = null;
let chosen = 0;
let compact = false;

function choose(index) {
  const property = DATA.properties[index];
  if (!byId("properties").children[index]) return;
  chosen = index;
  [...byId("properties").children].forEach((item, i) => (item.ariaCurrent = i === index));
  byId("properties").children[index].scrollIntoView({ block: "nearest" });
  byId("verdict").hidden = !property;
  byId("whole").hidden = Boolean(property);
  if (!property) return showWhole();
  byId("verdict").className = VERDICTS.get(property.verdict);
  byId("summary").textContent = property.summary;
  byId("notes").replaceChildren(...property.notes.map((note) => element("p", "", note)));
  byId("formula").replaceChildren(element("code", "", property.formula));
  if (property.trace === null) byId("verdict").append(byId("formula"));
  else byId("values").prepend(byId("formula"));
  byId("main").hidden = property.trace === null;
  view = property.trace === null ? null : new View(property, compact);
}

function showWhole() {
  const [{ name, data }, container] = [DATA.whole, byId("whole")];
  byId("main").hidden = true;
  view = null;
  if (container.className) return;
  container.className = `panel-${name}`;
  MOUNTS.get(name)(container, data);
}

function setCompact(wanted) {
  compact = wanted;
  byId("compact").ariaPressed = compact;
  byId("expanded").ariaPressed = !compact;
  if (!view) return;
  view.compact = compact;
  view.arrange();
}

function move(direction, toChange) {
  const { row, timeline, position } = view;
  if (toChange && row)
    view.seek(direction, (at) => at === 0 || row.valueAt(at) !== row.valueAt(at - 1));
  else if (direction < 0) view.select(view.closes ? timeline.length - 1 : position - 1);
  else {
    const wraps = position === timeline.length - 1 && timeline.period > 0 && !timeline.stutters;
    view.select(timeline.after(position) ?? position, row, wraps);
  }
}

const toHighlight = (direction) =>
  view.seek(direction, (at) => view.highlight.steps.has(view.timeline.stepAt(at)));

const moveDown = (direction) =>
  view.tabs.name === "story" ? view.tabs.story.move(direction)
  : view.tabs.name === "values" ? view.moveRow(direction)
  : move(direction);

const KEYS = {
  ArrowLeft: (event) => move(-1, event.shiftKey),
  ArrowRight: (event) => move(1, event.shiftKey),
  ArrowUp: () => moveDown(-1),
  ArrowDown: () => moveDown(1),
  Home: () => view.select(0),
  End: () => view.select(view.timeline.steps - 1),
  p: () => toHighlight(-1),
  n: () => toHighlight(1),
  Enter: () => view.row && view.explain(view.row, view.position),
  Escape: () => view.showCauses(),
  " ": () => view.row && view.toggle(view.row),
  c: () => setCompact(!compact),
  t: () => view.tabs.openNext(),
  "/": () => {
    view.tabs.open("values");
    byId("filter").select();
  },
};

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey !== event.altKey || event.metaKey) return; // Both together are AltGr.
  if (document.querySelector(":popover-open")) return;
  if (target.matches("input")) {
    if (key === "Enter" || (key === "Escape" && !target.value)) target.blur();
    return;
  }
  if (target.matches("button, summary, a") && (key === "Enter" || key === " ")) return;
  if (key === "[" || key === "]") choose(chosen + (key === "]" ? 1 : -1));
  else if (view && Object.hasOwn(KEYS, key)) KEYS[key](event);
  else return;
  event.preventDefault();
}

function setUpControls() {
  byId("earlier").onclick = () => move(-1);
  byId("later").onclick = () => move(1);
  byId("step").onchange = ({ target }) =>
    view.select(Math.min(Math.trunc(Number(target.value)), view.timeline.steps - 1));
  byId("expanded").onclick = () => setCompact(false);
  byId("compact").onclick = () => setCompact(true);
  byId("fold").onclick = () => view.foldAll(false);
  byId("unfold").onclick = () => view.foldAll(true);
  byId("filter").oninput = () => view.arrange();
  byId("reset").onclick = () => view.showCauses();
  const splitter = byId("splitter");
  splitter.onpointerdown = (event) => splitter.setPointerCapture(event.pointerId);
  splitter.onpointermove = (event) => {
    if (!splitter.hasPointerCapture(event.pointerId)) return;
    byId("details").style.width = `${clamp(innerWidth - event.clientX, 0, innerWidth * 0.8)}px`;
  };
  document.onkeydown = onKey;
  // A button that kept the focus after a click would take Enter and Space for itself.
  document.addEventListener("click", ({ target, detail }) => {
    if (detail && !target.closest("[popover], #whole")) target.closest("button, summary")?.blur();
  });
  const watcher = new ResizeObserver(() => view?.resize());
  for (const id of ["panels", "table"]) watcher.observe(byId(id), { box: "border-box" });
}

// Not before this event have the panels' scripts run.
document.addEventListener("DOMContentLoaded", () => {
  document.title = `${DATA.title} - Riata`;
  byId("title").textContent = DATA.title;
  DATA.properties.forEach((property, index) => {
    const verdict = VERDICTS.get(property.verdict);
    const name = element("code", "", property.name ?? oneLine(property.formula));
    const item = button("", () => choose(index), element("b", verdict, verdict), name);
    item.title = property.formula;
    byId("properties").append(item);
  });
  if (DATA.whole)
    byId("properties").append(button("", () => choose(DATA.properties.length), DATA.whole.title));
  byId("show-keys").hidden = !DATA.properties.length;
  setUpOptions(() => view?.resize());
  setUpControls();
  setCompact(false);
  const failed = DATA.properties.findIndex((property) => property.verdict === false);
  choose(Math.max(failed, 0));
});
