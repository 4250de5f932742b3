// The story's tab: the suspects, and then the steps that the failure depends on.

const STEPS_AT_ONCE = 200;

class StoryPanel {
  #rows = new Map();
  #folds = new Map();

  constructor(view, container) {
    this.view = view;
    this.container = container;
    const { story, suspects } = view.property;
    this.suspects = new Map(suspects.map((suspect, rank) => [suspect.step, rank]));
    const cards = suspects.map((suspect, rank) => this.#card(suspect, rank));
    container.append(
      cards.length ? section(cards.length > 1 ? "Suspects, likeliest first" : "Suspect", ...cards) : "",
      section(
        "The steps that the failure depends on",
        this.#steps(story.events),
        this.#ending(),
        story.note && element("p", "aside", story.note),
      ),
    );
  }

  /** Mark the selected step. It is brought into sight unless the page has only just opened. */
  show(step, scrolls) {
    if (scrolls) while (!this.#rows.has(step) && this.#folds.has(step)) this.#folds.get(step)();
    this.container.querySelector(".event.selected")?.classList.remove("selected");
    this.#rows.get(step)?.classList.add("selected");
    if (scrolls) this.#rows.get(step)?.scrollIntoView({ block: "nearest" });
  }

  /** Select the nearest step of the story in a direction. */
  move(direction) {
    const steps = [...this.#rows.keys()].sort((a, b) => (a - b) * direction);
    const next = steps.find((step) => (step - this.view.turn) * direction > 0);
    if (next !== undefined) this.view.selectTurn(next);
  }

  #card(suspect, rank) {
    const action = DATA.actions[suspect.action];
    const excerpt = DATA.excerpts[suspect.excerpt];
    const card = element(
      "div",
      "suspect",
      element(
        "div",
        "",
        element("b", "rank", String(rank + 1)),
        button("link", () => this.view.selectTurn(suspect.step), `Step ${suspect.step}`),
        action && element("code", "taken", cutText(actionText(action), 120)),
        excerpt && element("span", "aside", `${fileName(excerpt)}:${excerpt.line}`),
        this.#logLine(suspect.step),
      ),
      element("p", "", suspect.reason),
      excerpt && excerpt.text !== action?.name && element("pre", "quoted", firstLines(excerpt)),
    );
    if (suspect.passing) {
      const both = element("details", "", element("summary", "", "Compare with a behaviour that passes"));
      both.addEventListener("toggle", () => both.append(comparison(this.view, suspect)), { once: true });
      card.append(both);
    }
    return card;
  }

  #logLine(step) {
    const origin = this.view.timeline.trace.origins[step];
    return origin && element("span", "actor aside", `log ${origin}`);
  }

  /** Runs of steps that do not matter are folded, and so is the start of a long story. */
  #steps(events) {
    const isShown = (event) => event.matters || this.suspects.has(event.step);
    const start = events.filter(isShown).at(-STEPS_AT_ONCE - 1)?.step ?? 0;
    const runs = [];
    for (const event of events) {
      const shown = isShown(event) && event.step > start;
      if (!shown && runs.at(-1)?.shown === false) runs.at(-1).events.push(event);
      else runs.push({ shown, events: [event] });
    }
    const parts = runs.map((run) => (run.shown ? this.#row(run.events[0]) : this.#fold(run.events)));
    return element("div", "events", ...parts);
  }

  #fold(events) {
    const [first, last] = [events[0].step, events.at(-1).step];
    const range = first === last ? `step ${first}` : `steps ${first}–${last}`;
    const why = events.some((event) => event.matters) ? "" : ", which the failure does not depend on";
    const open = () => {
      const earlier = events.slice(0, -STEPS_AT_ONCE);
      const rows = events.slice(-STEPS_AT_ONCE).map((event) => this.#row(event));
      fold.replaceWith(...(earlier.length ? [this.#fold(earlier)] : []), ...rows);
    };
    const fold = button("folded", open, `▸ ${range}${why}`);
    for (const { step } of events) this.#folds.set(step, open);
    return fold;
  }

  #row(event) {
    const { view } = this;
    const { step, changes } = event;
    const action = DATA.actions[event.action];
    const rank = this.suspects.get(step);
    const actor = view.timeline.trace.panels.find(({ data }) => data.actors)?.data.actors[step];
    const real = changes.filter((change) => change.old !== change.new);
    const telling = changes.filter((change) => change.matters);
    const write = (change) => button("write", () => view.explainWrite(step, change), change.text);
    const remark =
      step === view.timeline.steps
        ? `↻ back to step ${view.timeline.loop}`
        : step === view.timeline.loop && !view.timeline.stutters && "↻ the loop starts here";
    const row = element(
      "div",
      `event${event.matters ? "" : " idle"}${rank === undefined ? "" : " suspected"}`,
      element("b", "number", String(step)),
      element(
        "div",
        "",
        element("code", "taken", action ? cutText(actionText(action), 120) : "A step"),
        this.#logLine(step),
        actor && !action?.args && element("span", "actor", `on ${actor}`),
        rank !== undefined && element("span", "tag", `suspect ${rank + 1}`),
        remark && element("span", "loop-note", remark),
        event.because && element("p", "because", `because ${event.because}`),
        changes.length
          ? listed("writes", telling.length ? telling : real, write, WRITES_SHOWN)
          : element("p", "because", event.does),
      ),
    );
    row.dataset.step = step;
    row.onclick = ({ target }) => target.closest("button") || view.selectTurn(step);
    this.#rows.set(step, row);
    return row;
  }

  #ending() {
    const { view } = this;
    const reads = new Map();
    for (const [part, step, value] of view.property.causes.flatMap((cause) => cause.reads))
      if (!reads.has(part)) reads.set(part, { part: DATA.parts[part], step, value });
    const read = ({ part, step, value }) =>
      button("write", () => view.explainPart(part, step), factText(view, part, value));
    return element(
      "div",
      "event failure",
      element("b", "number", "✗"),
      element(
        "div",
        "",
        view.timeline.stutters && element("p", "", `Then ${view.timeline.ending()}.`),
        element("b", "", view.property.name ? `${view.property.name} fails` : "The behaviour fails"),
        reads.size && " on these values:",
        listed("writes", [...reads.values()], read, 2 * WRITES_SHOWN),
      ),
    );
  }
}

const fileName = (excerpt) => excerpt.file.split(/[\\/]/).at(-1);

function firstLines({ before, text, after }) {
  const lines = (before + text + after).split("\n");
  const indent = Math.min(...lines.map((line) => line.search(/\S|$/) + (line.trim() ? 0 : 999)));
  const shown = lines.slice(0, 4).map((line) => line.slice(indent));
  return [...shown, ...(lines.length > 4 ? ["…"] : [])].join("\n");
}
