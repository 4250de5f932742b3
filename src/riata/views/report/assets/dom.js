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

const clamp = (number, least, most) => Math.max(least, Math.min(number, most));
const oneLine = (text) => text.replace(/\s*\n\s*/g, " ");

const DATA = JSON.parse(byId("data").textContent);
