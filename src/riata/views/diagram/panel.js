// The sequence diagram's tab. A click selects a step; the selected step and the causes show here.
Riata.panel("diagram", (container, data, page) => {
  "use strict";
  const LEAST_SCALE = 0.9; // Below this the text is too small, and the panel scrolls sideways.
  const LABEL_ROOM = 160;
  let selected = null;
  let marks = [];

  const parse = (svg) =>
    document.importNode(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement, true);
  const add = (parent, className) =>
    parent.appendChild(Object.assign(document.createElement("div"), { className }));

  /** A picture, and over it a copy of its captions, which stays while the lanes scroll. */
  function layers(svg) {
    const whole = parse(svg);
    const captions = whole.cloneNode(true);
    for (const part of captions.querySelectorAll("g:not(.step)")) part.remove();
    for (const row of captions.querySelectorAll("g")) row.classList.replace("step", "caption");
    captions.viewBox.baseVal.width = data.captions;
    captions.classList.add("captions");
    captions.style.width = `${(100 * data.captions) / data.width}%`;
    captions.setAttribute("width", data.captions);
    return [whole, captions];
  }

  const frame = add(container, "frame");
  if (data.story) {
    const box = Object.assign(document.createElement("input"), { type: "checkbox" });
    box.onchange = () => {
      frame.classList.toggle("dims", box.checked);
      box.blur();
    };
    container.prepend(Riata.element("label", "", box, " Dim what the failure does not depend on"));
  }
  const sheet = add(frame, "drawing");
  sheet.style.minWidth = `${data.width * LEAST_SCALE}px`;
  sheet.style.maxWidth = `${data.width}px`;
  const header = add(sheet, "lane-names");
  header.append(...layers(data.header));
  const body = add(sheet, "slices");

  // Only the slices near the window are in the page, so a long trace costs no more than a short.
  const slices = new Map();
  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        target.replaceChildren(...(isIntersecting ? layers(slices.get(target).svg) : []));
      }
      decorate();
    },
    { root: frame, rootMargin: "1000px" },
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
    for (const row of body.querySelectorAll(".step, .caption")) {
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
    const start = body.getBoundingClientRect().top - frame.getBoundingClientRect().top;
    const [above, below, lane] = data.rows[step];
    const [top, bottom] = [above, below].map((y) => start + (y - data.slices[0].top) * scale);
    if (top < header.offsetHeight) frame.scrollTop += top - header.offsetHeight;
    else if (bottom > frame.clientHeight) frame.scrollTop += bottom - frame.clientHeight;
    // In a narrow window the captions would leave the lanes no room, so they scroll too.
    const isPinned = data.captions * scale < frame.clientWidth / 2;
    frame.classList.toggle("pinned", isPinned && frame.scrollWidth > frame.clientWidth);
    if (lane === null) return;
    const covered = isPinned ? data.captions * scale : 0;
    const margin = Math.min(LABEL_ROOM, (frame.clientWidth - covered) / 2);
    const x = lane * scale;
    const least = x + margin - frame.clientWidth;
    const left = Math.min(frame.scrollLeft, x - margin - covered);
    frame.scrollLeft = Math.max(least, left < margin ? 0 : left);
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
