// The tabs beside the table, and the door through which other views add one:
//
//   Riata.panel(name, (container, data, page) => { ... })
//
// The function runs when the tab is first shown for a trace, with an empty element and the `data`
// of the `Panel`. `page.selectStep(step)` selects a step. `page.onStep(listener)` hears of the
// selected step, and `page.onHighlight(listener)` of the highlighted `{step, variable, place}`s:
// at once, and then whenever they change or the tab comes back into sight.
//
// A panel about the whole run is listed after the properties, fills the page, and gets no `page`.

const MOUNTS = new Map();
window.Riata = { panel: (name, mount) => MOUNTS.set(name, mount), element, button };

class Tabs {
  static #chosen = null; // The choice outlasts a change of property.
  #tabs;
  #current;

  constructor(view, details, panels) {
    this.view = view;
    this.#tabs = [{ name: "details", title: "Details", container: details }, ...panels].map(
      (panel) => {
        const tab = { ...panel, onStep: [], onHighlight: [] };
        tab.button = button("", () => this.#open(tab), tab.title);
        tab.button.role = "tab";
        return tab;
      },
    );
    byId("tabs").replaceChildren(...this.#tabs.map((tab) => tab.button));
    byId("panels").replaceChildren(details);
  }

  start() {
    this.#open(this.#tabs.find((tab) => tab.name === Tabs.#chosen) ?? this.#tabs[0]);
  }

  tellStep() {
    for (const listener of this.#current?.onStep ?? []) listener(this.view.step);
  }

  tellHighlight() {
    for (const listener of this.#current?.onHighlight ?? []) listener(this.view.marks());
  }

  #open(tab) {
    const fresh = !tab.container;
    [this.#current, Tabs.#chosen] = [tab, tab.name];
    tab.container ??= byId("panels").appendChild(element("div", `panel-${tab.name}`));
    for (const other of this.#tabs) {
      other.button.ariaSelected = other === tab;
      if (other.container) other.container.hidden = other !== tab;
    }
    if (fresh) MOUNTS.get(tab.name)(tab.container, tab.data, this.#door(tab));
    else {
      this.tellHighlight();
      this.tellStep();
    }
  }

  #door(tab) {
    const { view } = this;
    return {
      selectStep: (step) => view.select(step),
      onStep(listener) {
        tab.onStep.push(listener);
        listener(view.step);
      },
      onHighlight(listener) {
        tab.onHighlight.push(listener);
        listener(view.marks());
      },
    };
  }
}
