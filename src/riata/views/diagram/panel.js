// The sequence diagram's tab. A click selects a step; the selected step and the causes show here.
Riata.panel("diagram", (container, data, page) => {
  "use strict";
  const LEAST_SCALE = 0.72; // Below this the text is too small, and the panel scrolls sideways.
  let selected = null;
  let marks = [];

  const parse = (svg) =>
    document.importNode(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement, true);
  const add = (parent, className) =>
    parent.appendChild(Object.assign(document.createElement("div"), { className }));

  const sheet = add(container, "sheet");
  sheet.style.minWidth = `${data.width * LEAST_SCALE}px`;
  sheet.style.maxWidth = `${data.width}px`;
  const header = add(sheet, "lane-names");
  header.append(parse(data.header));
  const body = add(sheet, "slices");

  // Only the slices near the window are in the page, so a long trace costs no more than a short.
  const slices = new Map();
  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        target.replaceChildren(...(isIntersecting ? [parse(slices.get(target).svg)] : []));
      }
      decorate();
    },
    { root: container, rootMargin: "1000px" },
  );
  for (const slice of data.slices) {
    const holder = add(body, "slice");
    holder.style.aspectRatio = `${data.width} / ${slice.bottom - slice.top}`;
    slices.set(holder, slice);
    watcher.observe(holder);
  }

  // `f["a"]` and `f.a` are one place. The last dot keeps `pc` from being a prefix of `pc2`.
  const plain = (place) => `${place.replace(/\["(\w+)"\]/g, ".$1").replaceAll("[", ".[")}.`;
  const within = (inner, outer) => plain(inner).startsWith(plain(outer));

  function decorate() {
    const byStep = Map.groupBy(marks, (mark) => mark.step);
    for (const row of body.querySelectorAll(".step")) {
      const step = Number(row.dataset.step);
      const here = byStep.get(step) ?? [];
      row.classList.toggle("selected", step === selected);
      row.classList.toggle("cause", here.length > 0);
      for (const text of row.querySelectorAll("[data-place]")) {
        const { place } = text.dataset;
        const isRead = here.some((mark) => within(mark.place, place) || within(place, mark.place));
        text.classList.toggle("cause", isRead);
      }
    }
    for (const arrow of body.querySelectorAll(".message")) {
      const { step, until } = arrow.dataset;
      arrow.classList.toggle("selected", [step, until].includes(String(selected)));
    }
  }

  function reveal(step) {
    if (!data.rows[step]) return;
    const scale = body.clientWidth / data.width;
    const start = body.getBoundingClientRect().top - container.getBoundingClientRect().top;
    const [top, bottom] = data.rows[step].map((y) => start + (y - data.slices[0].top) * scale);
    if (top < header.offsetHeight) container.scrollTop += top - header.offsetHeight;
    else if (bottom > container.clientHeight) container.scrollTop += bottom - container.clientHeight;
  }

  body.addEventListener("click", (event) => {
    const part = event.target.closest("[data-step]");
    if (part) page.selectStep(Number(part.dataset.step));
  });
  page.onStep((step) => {
    selected = step;
    reveal(step);
    decorate();
  });
  page.onHighlight((given) => {
    marks = given;
    decorate();
  });
});
