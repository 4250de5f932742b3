// The coverage plots. With no data in the page, they follow a server, or the editor that shows them.

(() => {
  "use strict";
  const { element, button } = Riata;
  const COLOURS = [
    "#2f86d0", "#e8792b", "#1fa383", "#c866b0", "#c9a20a", "#7d6fe0",
    "#d9484f", "#4fbfd9", "#7fae3a", "#a1714d", "#f092a8", "#808b9a",
  ];
  const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "autosize" };
  const POLL_MS = 1000;
  const MOST_MARKERS = 30;

  /** Plotly reads some tags and entities in its labels. */
  const literal = (text) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

  /** A name keeps its colour while the ranks change. */
  class Palette extends Map {
    of(name) {
      if (!this.has(name)) this.set(name, COLOURS[this.size % COLOURS.length]);
      return this.get(name);
    }
  }

  class Figure {
    #plot = element("div", "coverage-plot");
    #legend = element("div", "coverage-legend");
    #rows = new Map();
    #singled = null;
    #chart;
    #clock;

    constructor(chart, palette) {
      this.palette = palette;
      const scale = chart.log && element("span", "", "log scale");
      const caption = element("figcaption", "", chart.title, scale);
      this.node = element("figure", "coverage-chart", caption, this.#plot, this.#legend);
      this.node.dataset.key = chart.key;
      this.watcher = new ResizeObserver(() => this.draw());
      this.watcher.observe(this.#plot);
    }

    show(chart, clock) {
      [this.#chart, this.#clock] = [chart, clock];
      const names = [...new Set(chart.runs.flat().map((series) => series.name))];
      if (!names.includes(this.#singled)) this.#singled = null;
      // A row that was replaced or moved between press and release would lose its click.
      for (const [name, row] of this.#rows) {
        if (!names.includes(name) && this.#rows.delete(name)) row.remove();
      }
      names.forEach((name, rank) => this.#fill(this.#rows.get(name) ?? this.#row(name), name, rank));
      this.draw();
    }

    remove() {
      this.watcher.disconnect();
      Plotly.purge(this.#plot);
      this.node.remove();
    }

    draw() {
      if (!this.#plot.clientWidth) return;
      const traces = this.#chart.runs.flatMap((own, run) =>
        own
          .filter(({ name }) => (this.#singled ?? name) === name)
          .flatMap((series) => this.#traces(series, run)),
      );
      Plotly.react(this.#plot, traces, this.#layout(traces), CONFIG);
    }

    #row(name) {
      const swatch = element("i");
      swatch.style.background = this.palette.of(name);
      const single = () => {
        this.#singled = this.#singled === name ? null : name;
        this.show(this.#chart, this.#clock);
      };
      const row = button("", single, swatch, element("span", "name", name));
      row.title = name;
      this.#rows.set(name, row);
      return this.#legend.appendChild(row);
    }

    #fill(row, name, rank) {
      const figures = this.#chart.runs.map((own) =>
        element("span", "figure", own.find((series) => series.name === name)?.latest ?? "–"),
      );
      row.replaceChildren(...[...row.children].slice(0, 2), ...figures);
      row.style.order = rank;
      row.ariaPressed = this.#singled === name;
    }

    #traces({ name, points, spread }, run) {
      const { parts, log, runs } = this.#chart;
      const color = this.palette.of(name);
      const x = points.map(([time]) => time / this.#clock.seconds);
      const y = points.map(([, value]) => (log && !value ? null : value));
      const whole = points.length > 1 && !y.includes(null);
      const stacked = parts && whole && runs.length === 1 && this.#singled === null;
      const line = {
        x,
        y,
        name: literal(name),
        mode: points.length <= MOST_MARKERS && !stacked ? "lines+markers" : "lines",
        line: { color, width: stacked ? 0.5 : 2, dash: run ? "dot" : "solid" },
        marker: { color, size: 4 },
        hovertemplate: `%{fullData.name}: %{y:${parts ? ".3~p" : ",.6~r"}}<extra></extra>`,
        ...(stacked && { stackgroup: "all", fillcolor: `${color}c0` }),
      };
      if (!spread || !whole) return [line];
      const edge = (sign) => y.map((mean, at) => Math.max(mean + sign * spread[at], 0));
      const band = {
        x: [...x, ...x.toReversed()],
        y: [...edge(1), ...edge(-1).reverse()],
        mode: "none",
        fill: "toself",
        fillcolor: `${color}28`,
        hoverinfo: "skip",
      };
      return [band, line];
    }

    #layout(traces) {
      const { color, borderTopColor: rule, fontFamily } = getComputedStyle(this.node);
      const axis = { gridcolor: rule, zerolinecolor: rule, linecolor: rule, automargin: false };
      return {
        width: this.#plot.clientWidth,
        height: this.#plot.clientHeight,
        margin: { l: 48, r: 14, t: 8, b: 24 },
        paper_bgcolor: "transparent",
        plot_bgcolor: "transparent",
        font: { color, family: fontFamily, size: 11 },
        showlegend: false,
        // The reader's zoom outlasts an update, unless the axes change their meaning.
        uirevision: `${this.#clock.unit} ${this.#singled}`,
        xaxis: { ...axis, ticksuffix: ` ${this.#clock.unit}`, rangemode: "tozero", nticks: 7 },
        yaxis: { ...axis, ...this.#scale(traces) },
      };
    }

    #scale(traces) {
      const { parts, log } = this.#chart;
      if (parts) return { rangemode: "tozero", tickformat: "~%" };
      if (!log) return { rangemode: "tozero", exponentformat: "SI", minexponent: 2 };
      const known = traces.flatMap(({ y }) => y).filter(Boolean);
      const [least, most] = [Math.min, Math.max].map((pick) =>
        Math.log10(known.reduce((a, b) => pick(a, b), known[0] ?? 1)),
      );
      const dtick = most - least > 1.5 ? Math.ceil((most - least) / 7) : undefined;
      return { type: "log", tickformat: "~s", dtick, nticks: 6 };
    }
  }

  function clockFor(charts) {
    const times = charts.flatMap(({ runs }) => runs.flat().map(({ points }) => points.at(-1)[0]));
    const end = Math.max(...times);
    if (end > 3 * 3600) return { unit: "h", seconds: 3600 };
    return end > 180 ? { unit: "min", seconds: 60 } : { unit: "s", seconds: 1 };
  }

  const remark = ({ heading, text, caution }) =>
    element(
      "p",
      caution ? "coverage-remark caution" : "coverage-remark",
      heading && element("b", "", `${heading}: `),
      text,
    );

  function runSummary({ name, origin, totals, remarks }, index, runs) {
    const line = runs.length > 1 ? `; ${index ? "dotted" : "solid"} lines` : "";
    const figures = totals.map(([figure, label]) => element("div", "", element("b", "", figure), label));
    return element(
      "section",
      "",
      element("h1", "", name, element("span", "", origin + line)),
      element("div", "coverage-totals", ...figures),
      ...remarks.map(remark),
    );
  }

  class Coverage {
    #figures = new Map();
    #palettes = new Map();
    #parts = {};

    constructor(container) {
      for (const name of ["status", "verdict", "problems", "runs", "differences", "charts", "notes"])
        this.#parts[name] = container.appendChild(element("div", `coverage-${name}`));
      this.#parts.status.role = "status";
      // Plotly copies colours, so it has to hear of a change of theme.
      const redraw = () => this.#figures.forEach((figure) => figure.draw());
      new MutationObserver(redraw).observe(document.documentElement, { attributes: true });
      matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
    }

    status(text) {
      const { status } = this.#parts;
      if (status.textContent !== text) status.textContent = text;
      status.classList.toggle("live", text === "Live");
    }

    /** How the run ended. The report is taken at once, so that it outlasts the server. */
    async conclude({ text, fails }) {
      const link = Object.assign(element("a", "", "Open the report"), { href: "report" });
      const { verdict } = this.#parts;
      verdict.classList.add(fails ? "false" : "true");
      verdict.replaceChildren(element("b", "", text), " ", link);
      const copy = await fetch("report").then((answer) => answer.blob(), () => null);
      return () => {
        if (!copy) return link.remove();
        link.textContent = "Save the report";
        Object.assign(link, { href: URL.createObjectURL(copy), download: "report.html" });
      };
    }

    show(data) {
      const { problems, runs, differences, charts, notes } = this.#parts;
      problems.replaceChildren(...data.problems.map((text) => element("p", "coverage-problem", text)));
      runs.replaceChildren(...data.runs.map(runSummary));
      differences.replaceChildren(...data.differences.map(remark));
      notes.replaceChildren(...data.notes.map((text) => element("p", "", text)));
      charts.classList.toggle("compared", data.runs.length > 1);
      const keys = data.charts.map(({ key }) => key);
      if (String(keys) !== String([...this.#figures.keys()])) {
        this.#figures.forEach((figure) => figure.remove());
        this.#figures = new Map(data.charts.map((chart) => [chart.key, this.#figure(chart)]));
        charts.append(...[...this.#figures.values()].map(({ node }) => node));
      }
      const clock = clockFor(data.charts);
      for (const chart of data.charts) this.#figures.get(chart.key).show(chart, clock);
    }

    #figure(chart) {
      const family = chart.key === "shares" ? "actions" : chart.key;
      if (!this.#palettes.has(family)) this.#palettes.set(family, new Palette());
      return new Figure(chart, this.#palettes.get(family));
    }
  }

  /** A function that gives the latest JSON. An editor's webview cannot reach our loopback. */
  function source() {
    const editor = window.acquireVsCodeApi?.();
    if (!editor) return () => fetch("data").then((answer) => answer.text());
    return () =>
      new Promise((resolve, reject) => {
        window.onmessage = ({ data }) => (typeof data === "string" ? resolve(data) : reject());
        editor.postMessage("data");
      });
  }

  async function follow(coverage) {
    const ask = source();
    let [shown, onGone] = [null, null];
    for (; ; await new Promise((wake) => setTimeout(wake, POLL_MS))) {
      const text = await ask().catch(() => null);
      if (onGone && !text) return onGone();
      if (!onGone) coverage.status(text ? "Live" : "Not connected");
      if (onGone || !text || text === shown) continue;
      const data = JSON.parse((shown = text));
      coverage.show(data);
      if (!data.ending) continue;
      coverage.status(data.ending.status);
      onGone = await coverage.conclude(data.ending);
    }
  }

  Riata.panel("coverage", (container, data) => {
    const coverage = new Coverage(container);
    if (data) coverage.show(data);
    else follow(coverage);
  });
})();
