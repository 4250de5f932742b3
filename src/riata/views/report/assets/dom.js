// The only way in which the page makes elements. Strings become text nodes, never markup.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.onclick = onClick;
  return made;
}

/** The first items, and a button that brings more of them. */
function listed(className, items, draw, most, tag = "div") {
  const list = element(tag, className);
  (function add(from, to) {
    list.append(...items.slice(from, to).map(draw));
    if (to >= items.length) return;
    const more = button("link more", null, `and ${items.length - to} more`);
    const holder = tag === "tbody" ? element("tr", "", element("td"), element("td", "", more)) : more;
    more.onclick = (event) => {
      event.stopPropagation();
      holder.remove();
      add(to, to + Math.max(most, 100));
    };
    list.append(holder);
  })(0, most);
  return list;
}

const cutText = (text, room) => (text.length > room ? `${text.slice(0, room)}…` : text);
const clamp = (number, least, most) => Math.max(least, Math.min(number, most));
const oneLine = (text) => text.replace(/\s*\n\s*/g, " ");

const DATA = JSON.parse(byId("data").textContent);
