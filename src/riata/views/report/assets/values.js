// TLA+ values. Each is a number into DATA.values, so equal values have equal numbers.

const ABSENT = -1;
const PUNCTUATION = {
  set: ["{", ", ", "}"],
  tuple: ["<<", ", ", ">>"],
  record: ["[", ", ", "]"],
  function: ["(", " @@ ", ")"],
};

const isCollection = (value) => typeof DATA.values[value] === "object";
const kindOf = (value) => DATA.values[value]?.kind;
const keysOf = (value) => DATA.values[value]?.keys ?? [];
const fieldName = (key) => DATA.values[key].slice(1, -1);

/** The item at a key. In a set, an element is its own key. */
function itemAt(value, key) {
  if (!isCollection(value)) return ABSENT;
  const node = DATA.values[value];
  node.index ??= new Map(node.keys.map((own, i) => [own, (node.items ?? node.keys)[i]]));
  return node.index.get(key) ?? ABSENT;
}

function keyText(kind, key, room) {
  if (kind === "record") return `${fieldName(key)} |-> `;
  return kind === "function" ? `${show(key, room)} :> ` : "";
}

/** The value as TLA+ text, cut to `room` characters. The work is bounded by `room` too. */
function show(value, room) {
  if (value === ABSENT) return "";
  const node = DATA.values[value];
  let text = node;
  if (isCollection(value)) {
    const [open, separator, close] = PUNCTUATION[node.kind];
    text = open;
    for (let i = 0; i < node.keys.length && text.length <= room; i++) {
      text += (i ? separator : "") + keyText(node.kind, node.keys[i], room - text.length);
      text += show((node.items ?? node.keys)[i], room - text.length + 1);
    }
    text += close;
  }
  return text.length > room ? `${text.slice(0, Math.max(room, 0))}…` : text;
}

const MOST_LINES = 400;
const LONGEST_LINE = 2000;

/** The value on as many lines as it needs to fit a width. Unless it is to be `whole`, it may be cut. */
function layOut(value, width, whole) {
  const [mostLines, longest] = whole ? [Infinity, Infinity] : [MOST_LINES, LONGEST_LINE];
  const lines = [];
  function add(part, indent, head, tail) {
    const node = DATA.values[part];
    const room = width - indent.length - head.length;
    if (!keysOf(part).length || show(part, room).length <= room || indent.length > width / 2) {
      lines.push(indent + head + show(part, longest) + tail);
      return;
    }
    const [open, separator, close] = PUNCTUATION[node.kind];
    lines.push(indent + head + open);
    node.keys.forEach((key, i) => {
      if (lines.length > mostLines) return;
      const end = i + 1 < node.keys.length ? separator.trimEnd() : "";
      add((node.items ?? node.keys)[i], `${indent}  `, keyText(node.kind, key, longest), end);
    });
    lines.push(indent + close + tail);
  }
  add(value, "", "", "");
  return (lines.length > mostLines ? [...lines.slice(0, mostLines), "…"] : lines).join("\n");
}

const LONGEST_KEY = 300;

/** How a key of a collection is written after the collection's name. */
function selector(kind, key) {
  if (kind === "record") return `.${fieldName(key)}`;
  return kind === "set" ? ` ∋ ${show(key, LONGEST_KEY)}` : `[${show(key, LONGEST_KEY)}]`;
}

const DEEPEST_CHANGE = 20;

/** The narrowest parts in which two values differ. An element that comes or goes has a `sign`. */
function* changes(old, value, place = "", depth = 0) {
  if (old === value) return;
  const both = isCollection(old) && isCollection(value) && depth < DEEPEST_CHANGE;
  if (!both || (kindOf(old) === "set") !== (kindOf(value) === "set")) {
    yield { place, old, value };
    return;
  }
  const run = kindOf(old) === "tuple" && kindOf(value) === "tuple" && splice(old, value);
  if (run) {
    for (const item of run.items) yield { place, sign: run.sign, value: item };
    return;
  }
  for (const key of new Set([...keysOf(old), ...keysOf(value)])) {
    const [before, after] = [itemAt(old, key), itemAt(value, key)];
    if (before === after) continue;
    if (kindOf(value) === "set") yield { place, sign: after === ABSENT ? "−" : "+", value: key };
    else {
      const kind = kindOf(after === ABSENT ? old : value);
      yield* changes(before, after, place + selector(kind, key), depth + 1);
    }
  }
}

/** The one run of items that a sequence gained or lost. By index, a queue would change whole. */
function splice(old, value) {
  const [before, after] = [DATA.values[old].items, DATA.values[value].items];
  const [short, long] = before.length < after.length ? [before, after] : [after, before];
  const extra = long.length - short.length;
  let start = 0;
  while (start < short.length && short[start] === long[start]) start++;
  if (!short.every((item, i) => i < start || item === long[i + extra])) return null;
  return { sign: long === after ? "+" : "−", items: long.slice(start, start + extra) };
}

function firstOf(items, most) {
  const found = [];
  for (const item of items) if (found.push(item) === most) break;
  return found;
}
