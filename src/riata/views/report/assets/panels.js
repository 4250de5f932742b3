// The tabs of a trace, and the door through which other views add one:
//
//   Riata.panel(name, (container, data, page) => { ... })
//
// The function runs when the tab is first shown for a trace, with an empty element and the `data`
// of the `Panel`. `page.selectStep(step)` selects a step. `page.onStep(listener)` hears of the
// selected step, and `page.onHighlight(listener)` of the highlighted `{step, variable, place}`s:
// at once, and then whenever they change, or the tab comes back into sight or changes its size.
// The step that closes a loop has the number that follows the last.
//
// A panel about the whole run is listed after the properties, fills the page, and gets no `page`.

const MOUNTS = new Map();
window.Riata = { panel: (name, mount) => MOUNTS.set(name, mount), element, button };

class Tabs {
  static #chosen = null; // The reader's choice outlasts a change of property.
  #tabs;
  #current;
  story = null;

  constructor(view, panels) {
    this.view = view;
    const values = { name: "values", title: "Values", container: byId("values") };
    const story = view.property.story?.events.length ? [{ name: "story", title: "Story" }] : [];
    this.#tabs = [...story, values, ...panels].map((panel) => {
      const tab = { ...panel, onStep: [], onHighlight: [] };
      tab.button = button("", () => this.open(tab.name), tab.title);
      tab.button.role = "tab";
      return tab;
    });
    byId("tabs").replaceChildren(...this.#tabs.map((tab) => tab.button));
    byId("panels").replaceChildren(values.container);
  }

  get name() {
    return this.#current?.name;
  }

  start() {
    this.#show(this.#tabs.find((tab) => tab.name === Tabs.#chosen) ?? this.#tabs[0]);
  }

  open(name) {
    Tabs.#chosen = name;
    if (name !== this.name) this.#show(this.#tabs.find((tab) => tab.name === name));
  }

  openNext() {
    this.open(this.#tabs[(this.#tabs.indexOf(this.#current) + 1) % this.#tabs.length].name);
  }

  tellStep() {
    for (const listener of this.#current?.onStep ?? []) listener(this.view.turn);
  }

  tellHighlight() {
    for (const listener of this.#current?.onHighlight ?? []) listener(this.view.marks());
  }

  #show(tab) {
    const fresh = !tab.container;
    this.#current = tab;
    tab.container ??= byId("panels").appendChild(element("div", `panel-${tab.name}`));
    for (const other of this.#tabs) {
      other.button.ariaSelected = other === tab;
      if (other.container) other.container.hidden = other !== tab;
    }
    if (fresh && tab.name === "story") {
      this.story = new StoryPanel(this.view, tab.container);
      this.#door(tab).onStep((step) => this.story.show(step, this.view.hasMoved));
    } else if (fresh) MOUNTS.get(tab.name)(tab.container, tab.data, this.#door(tab));
    else {
      this.tellHighlight();
      this.view.resize();
    }
  }

  #door(tab) {
    const { view } = this;
    return {
      selectStep: (step) => view.selectTurn(step),
      onStep(listener) {
        tab.onStep.push(listener);
        listener(view.turn);
      },
      onHighlight(listener) {
        tab.onHighlight.push(listener);
        listener(view.marks());
      },
    };
  }
}
