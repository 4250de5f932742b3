// Which step wrote a value, and which earlier writes that one rests on.

const MOST_LINKS = 200;

const pathOf = (row) => (row.parent ? [...pathOf(row.parent), row.key] : []);
const overlaps = (one, other) => one.every((key, i) => i >= other.length || key === other[i]);

class Writes {
  #events;

  /** Without a story, a write is only seen where the value changes. */
  constructor(story) {
    this.#events = new Map(story?.events.map((event) => [event.step, event]));
  }

  event(step) {
    return this.#events.get(step);
  }

  /** The last step up to `step` that wrote a row, even with the value that it had. */
  last(row, step) {
    const path = pathOf(row);
    for (let at = step; at > 0; at--) {
      const own = (this.event(at)?.changes ?? []).filter(
        (change) => DATA.parts[change.part].variable === row.variable,
      );
      const changes = own.filter((change) => overlaps(DATA.parts[change.part].path, path));
      if (row.changesAt(at)) return { step: at, changes: changes.length ? changes : own };
      if (changes.length) return { step: at, changes, isSame: true };
    }
    return { step: 0, changes: [] };
  }

  /** These writes of a step, and all that they rest on, latest first. */
  chain(step, changes) {
    const links = new Map(changes.map((change) => [change, { step, change }]));
    for (const link of links.values()) {
      link.sources = this.#sources(link);
      for (const source of link.sources) {
        const change = this.#written(source);
        if (change && !links.has(change) && links.size < MOST_LINKS)
          links.set(change, { step: source.written, change });
      }
    }
    return [...links.values()].sort((a, b) => b.step - a.step);
  }

  #written({ written, write }) {
    return this.event(written)?.changes[write];
  }

  /**
   * What the value was computed from, and the elements that the step picked. A value that rests
   * on neither, such as "leader", is there because of the guard that became true last.
   */
  #sources({ step, change }) {
    const guards = this.event(step).conditions.flatMap((condition) => condition.sources);
    const picked = guards.filter((source) => this.#written(source)?.old === ABSENT);
    const found = [...change.sources, ...picked];
    if (!found.some((source) => source.written)) {
      const latest = Math.max(1, ...guards.map((source) => source.written));
      found.push(...guards.filter((source) => source.written === latest));
    }
    return [...new Map(found.map((s) => [this.#written(s) ?? s.part, s])).values()];
  }
}
