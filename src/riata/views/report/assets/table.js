// The table of rows by steps. Only what is in sight exists, so its cost is that of the window.

const SPARE = 2; // Rows and columns drawn beyond each edge, so that scrolling shows no gap.
const WIDEST_SHEET = 16e6; // Browsers lay out nothing much wider, in pixels.
const SAMPLED = 200; // Values of a row that are measured to choose the columns' width.

class Table {
  #drawn = "";

  constructor(view) {
    this.view = view;
    this.timeline = view.timeline;
    this.rows = [];
    this.frame = byId("table");
    this.sheet = element("div", "sheet");
    this.frame.replaceChildren(this.sheet);
    this.frame.scrollTo(0, 0);
    this.frame.onscroll = () => this.#draw();
    this.sheet.onclick = (event) => this.#click(event.target);
    this.sheet.onmouseover = (event) => this.#addTip(event.target.closest(".cell"));
  }

  /** Choose the sizes, from the font and from the rows that are shown. */
  measure() {
    const { timeline, frame, rows } = this;
    const probe = element("span", "probe", "0".repeat(100));
    this.sheet.append(probe);
    this.character = probe.getBoundingClientRect().width / 100;
    const size = parseFloat(getComputedStyle(probe).fontSize);
    probe.remove();
    const longest = (lengths) => lengths.reduce((a, b) => Math.max(a, b), 0);
    const sample = rows.slice(0, SAMPLED);
    const labels = sample.map((r) => r.depth * 1.5 + r.label.length + (r.bindings?.length ?? 0));
    const wanted = (Math.max(longest(labels), 16) + 5) * this.character;
    this.labelWidth = Math.round(Math.min(wanted, frame.clientWidth * 0.36));
    const values = sample.flatMap((row) =>
      row.isElement ? [] : (row.distinct?.slice(0, SAMPLED) ?? []),
    );
    const actions = [...new Set(timeline.trace.actions)]
      .map((n) => DATA.actions[n])
      .filter(Boolean);
    const needed = longest([
      String(timeline.steps).length,
      ...actions.slice(0, SAMPLED).map((action) => Math.min(action.name.length * 0.8, 12)),
      longest(values.map((value) => show(value, isCollection(value) ? 10 : 15).length)),
    ]);
    const share = (frame.clientWidth - this.labelWidth - 1) / timeline.length;
    const least = (Math.max(needed, 3) + 3) * this.character;
    const roomy = values.some(isCollection) ? 3 * least : 1.5 * least;
    const free = frame.clientWidth - this.labelWidth;
    // With a whole number of columns in sight, the last step leaves none cut in half.
    const fitted =
      share < least ? free / Math.max(Math.floor(free / least), 1) : Math.min(share, roomy);
    this.column = Math.max(Math.floor(Math.min(fitted, WIDEST_SHEET / timeline.length)), 1);
    if (share < least && free > this.column) this.labelWidth += free % this.column;
    this.rowHeight = Math.round(size * 1.7);
    this.headHeight = Math.round(this.rowHeight * (actions.length ? 2.5 : 1.2));
    if (timeline.loop !== null) this.headHeight += Math.round(this.rowHeight * 0.75);
    const sizes = {
      label: this.labelWidth,
      column: this.column,
      row: this.rowHeight,
      head: this.headHeight,
    };
    for (const [name, pixels] of Object.entries(sizes)) {
      this.sheet.style.setProperty(`--${name}`, `${pixels}px`);
    }
  }

  redraw() {
    this.sheet.style.width = `${this.labelWidth + this.timeline.length * this.column}px`;
    this.sheet.style.height = `${this.headHeight + this.rows.length * this.rowHeight}px`;
    this.#drawn = "";
    this.#draw();
  }

  /** Scroll as little as brings a position, and a row if one is given, into sight. */
  scrollTo(position, row) {
    const { frame, column, rowHeight } = this;
    const width = frame.clientWidth - this.labelWidth;
    const margin = clamp((width - column) / 2, 0, column);
    const left = position * column;
    frame.scrollLeft = clamp(frame.scrollLeft, left + column + margin - width, left - margin);
    const top = this.rows.indexOf(row) * rowHeight;
    const height = frame.clientHeight - this.headHeight;
    if (top >= 0) frame.scrollTop = clamp(frame.scrollTop, top + rowHeight - height, top);
  }

  #draw() {
    const { frame, timeline, view } = this;
    const leftmost = Math.ceil(frame.scrollLeft / this.column - 0.1);
    const topmost = Math.floor(frame.scrollTop / this.rowHeight);
    if (this.#drawn === `${leftmost} ${topmost}`) return;
    this.#drawn = `${leftmost} ${topmost}`;
    const across = Math.ceil((frame.clientWidth - this.labelWidth) / this.column);
    const down = Math.ceil(frame.clientHeight / this.rowHeight);
    const columns = range(leftmost - SPARE, leftmost + across + SPARE, timeline.length);
    const corner = element("div", "label corner", element("span", "", timeline.ending()));
    if (timeline.period && !timeline.stutters) {
      corner.classList.add("closes");
      corner.classList.toggle("selected", view.closes);
      corner.title = "Show the step that closes the loop";
    }
    const head = element("div", "row head", corner);
    for (const position of columns) {
      const cell = headingCell(timeline, position);
      cell.classList.toggle("holds-mark", view.highlight.steps.has(timeline.stepAt(position)));
      head.append(this.#place(cell, position, columns));
    }
    const lines = range(topmost - SPARE, topmost + down, this.rows.length).map((index) =>
      this.#line(index, columns, leftmost),
    );
    this.sheet.replaceChildren(head, ...lines);
  }

  #line(index, columns, leftmost) {
    const { view } = this;
    const row = this.rows[index];
    const line = element("div", "row");
    line.role = "row";
    line.style.top = `${this.headHeight + index * this.rowHeight}px`;
    if (row.section) {
      line.classList.add("section");
      line.append(element("div", "label", row.label));
      return line;
    }
    Object.assign(line.dataset, { index, name: row.fullName ?? row.label });
    line.classList.toggle("current", row === view.row);
    const flat = row instanceof FormulaRow && view.compact;
    line.append(labelCell(row, flat ? Math.min(row.depth, 1) : row.depth, !flat && row.foldable));
    const room = Math.floor(this.column / this.character) - 2;
    const alone = (at) => row.changesAt(at) || view.isMarked(row, at);
    for (const position of columns) {
      let cell;
      if (row instanceof FormulaRow) cell = truthCell(row, position);
      else {
        const starts =
          position === leftmost || alone(position) || (position > leftmost && alone(position - 1));
        let free = Number(starts);
        while (
          free &&
          !alone(position) &&
          position + free <= columns.at(-1) &&
          !alone(position + free)
        )
          free++;
        cell = valueCell(row, position, room, free);
        cell.classList.toggle("holds-mark", !row.open && view.holdsMark(row, position));
      }
      cell.role = "gridcell";
      cell.classList.toggle("marked", view.isMarked(row, position));
      line.append(this.#place(cell, position, columns));
    }
    return line;
  }

  #place(cell, position, columns) {
    const { timeline } = this;
    cell.dataset.position = position;
    if (position === columns[0]) cell.style.marginLeft = `${position * this.column}px`;
    if (position === this.view.position) cell.classList.add("selected");
    if (timeline.stepAt(position) === timeline.loop) cell.classList.add("loop-start");
    return cell;
  }

  #rowOf(target) {
    return this.rows[target.closest(".row")?.dataset.index];
  }

  #click(target) {
    const [row, cell] = [this.#rowOf(target), target.closest(".cell")];
    if (target.closest(".closes")) this.view.selectTurn(this.timeline.steps);
    else if (cell && row) this.view.explain(row, Number(cell.dataset.position));
    else if (cell) this.view.selectPosition(Number(cell.dataset.position));
    else if (row && target.closest(".label")) this.view.toggle(row);
  }

  #addTip(cell) {
    const row = cell && this.#rowOf(cell);
    if (!(row instanceof VariableRow)) return;
    cell.title = show(row.valueAt(Number(cell.dataset.position)), LONGEST_TIP);
  }
}

/** The integers from `first` to `last` that index a list of this length. */
function range(first, last, length) {
  const start = Math.max(first, 0);
  return Array.from(
    { length: Math.max(Math.min(last + 1, length) - start, 0) },
    (_, i) => start + i,
  );
}
