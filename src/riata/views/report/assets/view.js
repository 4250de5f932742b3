// One property on its trace: what is selected, highlighted and unfolded.

const SMALL_FORMULA = 16; // With no more subformulas than this, all start unfolded.
const FEW_PARTS = 8; // A variable of the formula with no more parts than this starts unfolded.
const MOST_UNFOLDED = 5000;

/** Subformulas are marked by position, and parts of variables by step. */
class Highlight {
  cells = new Map();
  above = new Map();
  steps = new Set();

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
    this.changing = element("div", "");
    const details = element(
      "div",
      "panel-details",
      causesSection(this, property.causes),
      this.changing,
    );
    this.tabs = new Tabs(this, details, trace.panels);
    this.#show(this.causes);
    this.resize();
    this.resize(); // The first may have brought a scroll bar.
    const { causes } = property;
    const last = this.timeline.steps - 1;
    this.select((this.timeline.period ? causes[0] : causes.at(-1))?.step ?? last);
    this.tabs.start();
  }

  get step() {
    return this.timeline.stepAt(this.position);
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

  select(position, row = this.row) {
    this.position = clamp(position, 0, this.timeline.length - 1);
    this.table.scrollTo(this.position, row === this.row ? null : row);
    this.row = row;
    this.table.redraw();
    byId("step").value = this.step;
    if (this.formulas.length)
      byId("formula").replaceChildren(...formulaLine(this, this.property.formula));
    this.changing.replaceChildren(...[valueSection(this), stepSection(this)].filter(Boolean));
    this.tabs.tellStep();
  }

  /** Select a value, and highlight what explains it. */
  explain(row, position) {
    const { timeline } = this;
    const highlight = new Highlight("explains the value");
    if (row instanceof VariableRow) {
      const written = timeline.stepAt(lastChange(row, position));
      highlight.meaning = "where it was set";
      highlight.add(row, written, written);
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
    this.select(cause.step, (part && this.#rowOf(part)) ?? atom ?? null);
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
    const listed = (rows) => (text ? filtered(rows, text) : flatten(rows));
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
      ...headed("Its variables", listed(this.read)),
      ...headed(this.read.length ? "Other variables" : "Variables", listed(others)),
    ];
    if (this.table.column) this.table.redraw();
  }

  resize() {
    this.table.measure();
    this.table.redraw();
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

  #rowOf(part) {
    return this.byName.get(part.variable)?.descend(part.path);
  }

  #mark(highlight, part, step) {
    const row = this.#rowOf(part);
    if (row) highlight.add(row, step, step);
  }
}
