// The table's rows: subformulas, variables and the parts of variables, as trees that fold.

class FormulaRow {
  constructor(data, parent) {
    Object.assign(this, data, { parent, operands: [], open: false });
    this.depth = parent ? parent.depth + 1 : 0;
    this.label = oneLine(data.text);
    this.place = data.place;
    parent?.operands.push(this);
    for (let row = this; data.causes.length && row && !row.blamed; row = row.parent) {
      row.blamed = true;
    }
  }

  get children() {
    return this.operands;
  }

  get foldable() {
    return this.operands.length > 0;
  }

  valueAt(position) {
    return this.values[position] ?? "?";
  }
}

function formulaRows(subformulas) {
  const rows = [];
  for (const data of subformulas) rows.push(new FormulaRow(data, rows[data.parent] ?? null));
  return rows;
}

class VariableRow {
  #children = null;
  #distinct = null;

  /** `source` is a variable of the trace, or `{parent, kind, key}` for a part of one. */
  constructor(timeline, source) {
    Object.assign(this, { parent: null }, source, { timeline, open: false });
    const { parent } = this;
    this.depth = parent ? parent.depth + 1 : 0;
    this.label = parent ? selector(this.kind, this.key) : this.name;
    this.fullName = parent ? parent.fullName + this.label : this.name;
    this.variable = parent ? parent.variable : this.name;
    this.isElement = this.kind === "set";
    if (parent && kindOf(this.key) === "record") this.label = fieldsText(this.key);
  }

  valueAt(position) {
    if (this.parent) return itemAt(this.parent.valueAt(position), this.key);
    return this.values[this.timeline.stepAt(position)];
  }

  changesAt(position) {
    return position > 0 && this.valueAt(position) !== this.valueAt(position - 1);
  }

  /** Every value that the row takes, in order of first appearance. */
  get distinct() {
    this.#distinct ??= [
      ...new Set(this.parent?.distinct.map((value) => itemAt(value, this.key)) ?? this.values),
    ];
    return this.#distinct;
  }

  get foldable() {
    return this.distinct.some((value) => keysOf(value).length);
  }

  /** A row for each key that any step has. Elements of a set so come in order of arrival. */
  get byKey() {
    if (!this.#children) {
      this.#children = new Map();
      for (const value of this.distinct) {
        for (const key of keysOf(value)) {
          if (this.#children.has(key)) continue;
          const part = { parent: this, kind: kindOf(value), key };
          this.#children.set(key, new VariableRow(this.timeline, part));
        }
      }
    }
    return this.#children;
  }

  get children() {
    return [...this.byKey.values()];
  }

  /** The row of the part at a path, or of as much of the path as any step has. */
  descend(path) {
    let row = this;
    for (const key of path) {
      if (!row.byKey.has(key)) break;
      row = row.byKey.get(key);
    }
    return row;
  }
}

/** A record in less room than TLA+ takes, since messages often differ only in their last field. */
function fieldsText(record) {
  const field = (key) => `${fieldName(key)}=${show(itemAt(record, key), LONGEST_KEY)}`;
  return `[${keysOf(record).map(field).join(" ")}]`;
}

function reveal(row) {
  for (let above = row.parent; above; above = above.parent) above.open = true;
}

/** The rows, each followed by those beneath it that `descends` admits. */
function flatten(rows, descends = (row) => row.open) {
  const found = [];
  const waiting = rows.toReversed();
  while (waiting.length) {
    const row = waiting.pop();
    found.push(row);
    if (descends(row, found.length))
      for (const child of row.children.toReversed()) waiting.push(child);
  }
  return found;
}

const MOST_SEARCHED = 20000;

/** The rows whose name holds the text, with the rows above them and their unfolded parts. */
function filtered(variables, text) {
  // `f["a"]`, `f[a]` and `f.a` are all found by any of them.
  const plain = (name) => name.toLowerCase().replaceAll("[", ".").replace(/["\s]|\](?=\.)/g, "");
  const wanted = plain(text).replace(/\]$/, ".");
  const matches = (row) => `${plain(row.fullName).replace(/\]$/, "")}.`.includes(wanted);
  let searched = 0;
  function keep(row) {
    if (matches(row)) return flatten([row]);
    const beneath = searched++ < MOST_SEARCHED ? row.children.flatMap(keep) : [];
    return beneath.length ? [row, ...beneath] : [];
  }
  return variables.flatMap(keep);
}
