// One property on its trace: what is selected, highlighted and unfolded.

const SMALL_FORMULA = 16; // With no more subformulas than this, all start unfolded.
const FEW_PARTS = 8; // A variable of the formula with no more parts than this starts unfolded.
const MOST_UNFOLDED = 5000;

/** Subformulas are marked by position, and parts of variables by step. */
class Highlight {
  cells = new Map();
  above = new Map();
  steps = new Set();
  /** For a variable's value: its name, and the chain of writes behind it. */
  name = "";
  links = [];

  constructor(meaning) {
    this.meaning = meaning;
  }

  add(row, at, step) {
    this.steps.add(step);
    addTo(this.cells, row, at);
    if (row instanceof FormulaRow) return;
    for (let above = row.parent; above && addTo(this.above, above, at);) above = above.parent;
  }
}

class View {
  position = 0;
  row = null;
  /** Whether the loop's first state is shown as the result of the step that closes the loop. */
  closes = false;
  hasMoved = false;

  constructor(property, compact) {
    const trace = DATA.traces[property.trace];
    this.property = property;
    this.compact = compact;
    this.formulas = formulaRows(property.subformulas);
    this.timeline = new Timeline(trace, this.formulas[0]?.values.length ?? 0);
    this.variables = trace.variables.map((variable) => new VariableRow(this.timeline, variable));
    this.byName = new Map(this.variables.map((row) => [row.name, row]));
    this.read = property.variables.map((name) => this.byName.get(name)).filter(Boolean);
    this.causes = this.#causes();
    for (const row of this.formulas)
      row.open = this.formulas.length <= SMALL_FORMULA || !row.parent;
    for (const row of this.read) row.open = row.byKey.size <= FEW_PARTS;
    this.table = new Table(this);
    this.writes = new Writes(property.story);
    this.changing = element("div", "");
    byId("details").replaceChildren(causesSection(this, property.causes) ?? "", this.changing);
    byId("values").hidden = false;
    this.tabs = new Tabs(this, trace.panels);
    this.#show(this.causes);
    this.resize();
    this.resize(); // The first may have brought a scroll bar.
    const { causes } = property;
    const last = this.timeline.steps - 1;
    this.select((this.timeline.period ? causes[0] : causes.at(-1))?.step ?? last);
    this.hasMoved = false;
    this.tabs.start();
  }

  get step() {
    return this.timeline.stepAt(this.position);
  }

  /** The number of the selected step, which for the one that closes a loop follows the last. */
  get turn() {
    return this.closes ? this.timeline.steps : this.step;
  }

  isMarked(row, position) {
    const at = row instanceof FormulaRow ? position : this.timeline.stepAt(position);
    return this.highlight.cells.get(row)?.has(at) ?? false;
  }

  holdsMark(row, position) {
    return this.highlight.above.get(row)?.has(this.timeline.stepAt(position)) ?? false;
  }

  marks() {
    return [...this.highlight.cells]
      .filter(([row]) => row instanceof VariableRow)
      .flatMap(([row, steps]) =>
        [...steps].map((step) => ({ step, variable: row.variable, place: row.fullName })),
      );
  }

  select(position, row = this.row, closes = false) {
    this.closes = closes;
    this.hasMoved = true;
    this.position = clamp(position, 0, this.timeline.length - 1);
    this.table.scrollTo(this.position, row === this.row ? null : row);
    this.row = row;
    this.table.redraw();
    byId("step").value = this.step;
    if (this.formulas.length)
      byId("formula").replaceChildren(...formulaLine(this, this.property.formula));
    const sections = [valueSection(this), chainSection(this), stepSection(this)];
    this.changing.replaceChildren(...sections.filter(Boolean));
    this.tabs.tellStep();
  }

  /** A click on a step. */
  selectPosition(position, closes = false) {
    if (this.highlight.links.length) this.#show(this.causes);
    this.select(position, null, closes);
    this.#revealDetails();
  }

  selectTurn(turn) {
    const { steps, loop } = this.timeline;
    this.selectPosition(turn < steps ? turn : loop, turn >= steps);
  }

  /** Select a part of the state, and show the writes behind it. */
  explainPart(part, step) {
    const row = this.rowOf(part);
    if (row) this.explain(row, step);
  }

  explainWrite(turn, change) {
    const part = DATA.parts[change.part];
    this.#show(this.#chained(part.text, this.writes.chain(turn, [change])));
    this.showWrite(turn, change);
    this.#revealDetails();
  }

  /** Go to one write, and keep the highlight. */
  showWrite(turn, change) {
    const { steps, loop } = this.timeline;
    this.select(turn < steps ? turn : loop, this.rowOf(DATA.parts[change.part]), turn >= steps);
  }

  /** Select a value, and highlight what explains it. */
  explain(row, position) {
    const { timeline } = this;
    let highlight = new Highlight("explains the value");
    const last = row instanceof VariableRow && this.writes.last(row, timeline.stepAt(position));
    if (last) {
      highlight = this.#chained(row.fullName, this.writes.chain(last.step, last.changes));
      highlight.add(row, last.step, last.step);
    } else {
      for (const [formula, positions] of reasons(row, position, timeline)) {
        for (const at of positions) {
          if (formula !== row || !row.foldable) highlight.add(formula, at, timeline.stepAt(at));
          for (const part of readsAt(formula, timeline.stepAt(at))) {
            const state = part.primed ? timeline.after(at) : at;
            if (state !== null) this.#mark(highlight, part, timeline.stepAt(state));
          }
        }
      }
    }
    this.#show(highlight);
    this.select(position, row);
    if (last) this.table.scrollTo(last.step, row);
    this.#revealDetails();
  }

  showCauses() {
    this.#show(this.causes);
    this.select(this.position, null);
  }

  showCause(cause) {
    const atom = this.formulas.find(
      (row) => row.text === cause.atom && row.causes.includes(cause.step),
    );
    const part = DATA.parts[cause.reads[0]?.[0]];
    this.#show(this.causes);
    this.select(cause.step, (part && this.rowOf(part)) ?? atom ?? null);
  }

  toggle(row) {
    row.open = !row.open;
    this.row = row;
    this.arrange();
    this.select(this.position);
  }

  /** Fold every variable, or unfold as many as a person could scroll through. */
  foldAll(open) {
    flatten(this.variables, (row, count) => {
      const was = row.open;
      row.open = open && count < MOST_UNFOLDED;
      return row.open || was;
    });
    this.arrange();
  }

  /** Move the selection to the nearest position, in a direction, that passes a test. */
  seek(direction, wanted) {
    for (
      let at = this.position + direction;
      at >= 0 && at < this.timeline.length;
      at += direction
    ) {
      if (wanted(at)) return this.select(at);
    }
  }

  moveRow(direction) {
    const rows = this.table.rows.filter((row) => !row.section);
    this.select(this.position, rows[clamp(rows.indexOf(this.row) + direction, 0, rows.length - 1)]);
  }

  /** List the rows again, after a change of folds, mode or filter. */
  arrange() {
    const text = byId("filter").value.trim();
    const kept = (rows) => (text ? filtered(rows, text) : flatten(rows));
    const headed = (label, rows) =>
      rows.length ? [{ section: true, label, depth: 0 }, ...rows] : [];
    const brief = (row) =>
      !row.parent || (!row.foldable && (row.blamed || this.highlight.cells.has(row)));
    const others = this.variables.filter((row) => !this.read.includes(row));
    this.table.rows = [
      ...headed(
        "Formula",
        this.compact ? this.formulas.filter(brief) : flatten(this.formulas.slice(0, 1)),
      ),
      ...headed("Its variables", kept(this.read)),
      ...headed(this.read.length ? "Other variables" : "Variables", kept(others)),
    ];
    const isFound = !text || this.table.rows.some((row) => row instanceof VariableRow);
    byId("no-match").hidden = isFound;
    byId("no-match").textContent = `No variable, or part of one, has ${text} in its name.`;
    if (this.table.column) this.table.redraw();
  }

  resize() {
    if (!byId("values").hidden) {
      this.table.measure();
      this.table.redraw();
      this.table.scrollTo(this.position, this.row);
    }
    this.tabs.tellStep();
  }

  /** What a click brings up may lie below the causes, or above what was last read. */
  #revealDetails() {
    const details = byId("details");
    const offset = this.changing.getBoundingClientRect().top - details.getBoundingClientRect().top;
    if (offset < 0 || offset + this.changing.offsetHeight > details.clientHeight)
      details.scrollTop += offset;
  }

  #chained(name, links) {
    const highlight = new Highlight(links.length > 1 ? "the writes behind it" : "where it was set");
    Object.assign(highlight, { name, links });
    for (const { step, change } of links)
      this.#mark(highlight, DATA.parts[change.part], this.timeline.stepAt(step));
    return highlight;
  }

  #show(highlight) {
    this.highlight = highlight;
    for (const row of highlight.cells.keys()) reveal(row);
    byId("meaning").textContent = highlight.meaning;
    byId("reset").hidden = highlight === this.causes;
    this.arrange();
    this.tabs.tellHighlight();
  }

  #causes() {
    const highlight = new Highlight("cause");
    const { length, period } = this.timeline;
    for (const row of this.formulas) {
      for (const step of row.causes) {
        const stride = this.timeline.passAt(step) ? period : length;
        for (let at = step; at < length; at += stride) highlight.add(row, at, step);
      }
    }
    for (const cause of this.property.causes) {
      for (const [part, step] of cause.reads) this.#mark(highlight, DATA.parts[part], step);
    }
    return highlight;
  }

  rowOf(part) {
    return this.byName.get(part.variable)?.descend(part.path);
  }

  #mark(highlight, part, step) {
    const row = this.rowOf(part);
    if (row) highlight.add(row, step, step);
  }
}
