// The reader's choice of theme, sizes and colours. Each but the theme is a variable of page.css.

const STORAGE_KEY = "riata-report";

function setUpOptions(onChange) {
  const form = byId("options");
  const root = document.documentElement;
  const fields = [...form.elements].filter((field) => field.name);
  let chosen = remembering(() => JSON.parse(localStorage.getItem(STORAGE_KEY))) ?? {};

  const darkSystem = matchMedia("(prefers-color-scheme: dark)");

  /** A colour that suits white paper seldom suits black, so each theme has its own. */
  function keyOf({ name, type }) {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : darkSystem.matches;
    return type === "color" && isDark ? `dark-${name}` : name;
  }

  function apply() {
    root.dataset.theme = chosen.theme || editorTheme();
    for (const field of fields) {
      const [{ name, type }, key] = [field, keyOf(field)];
      if (!(key in chosen)) root.style.removeProperty(`--${name}`);
      else if (name === "mark") root.style.setProperty("--mark", `"${CSS.escape(chosen.mark)}"`);
      else root.style.setProperty(`--${name}`, chosen[key] + (type === "number" ? "px" : ""));
    }
  }

  function fill() {
    for (const field of fields) {
      const usual = getComputedStyle(root).getPropertyValue(`--${field.name}`);
      field.value = chosen[keyOf(field)] ?? usual.replace(/px$|"/g, "");
    }
  }

  function choose(choice) {
    chosen = choice;
    remembering(() => localStorage.setItem(STORAGE_KEY, JSON.stringify(chosen)));
    apply();
    onChange();
  }

  form.oninput = ({ target }) => {
    if (target.checkValidity()) choose({ ...chosen, [keyOf(target)]: target.value });
    if (target.name === "theme") fill();
  };
  form.onsubmit = (event) => event.preventDefault();
  form.onbeforetoggle = fill;
  byId("defaults").onclick = () => {
    choose({});
    fill();
  };
  new MutationObserver(apply).observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
  darkSystem.addEventListener("change", apply);
  apply();
}

/** In a webview of VS Code, the editor's theme stands for the system's. */
function editorTheme() {
  const kind = document.body.dataset.vscodeThemeKind;
  if (!kind) return "";
  return kind.endsWith("light") ? "light" : "dark";
}

/** A browser may deny storage to a local file. The options then last until the page closes. */
function remembering(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
