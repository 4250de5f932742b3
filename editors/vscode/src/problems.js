// Turn what `--json` prints into entries of the Problems panel.

const path = require("node:path");
const vscode = require("vscode");

/**
 * @typedef {{file?: string, line?: number, column?: number}} Place
 * @typedef {Place & {message: string, code?: string, notes?: string[], help?: string}} Message
 * @typedef {Place & {step: number, atom: string, value: boolean}} Cause
 * @typedef {object} Result
 * @property {string} result
 * @property {string} [property]
 * @property {string} [summary]
 * @property {string} [stopped]
 * @property {number | null} [bound]
 * @property {number} [distinct]
 * @property {number} [behaviours]
 * @property {number} [seed]
 * @property {object} [trace]
 * @property {Message} [error]
 * @property {Message[]} [warnings]
 * @property {Cause[]} [causes]
 * @property {string[]} [unused_actions]
 */

/** @param {Result} result */
function verdictOf({ result, property, summary, error, stopped, ...figures }) {
  if (result === "ok") return `No error found${extentOf(figures)}.`;
  if (result === "unknown") return `No verdict${stopped ? `: ${stopped}` : ""}.`;
  if (result === "deadlock") return summary ?? "Deadlock: no action is enabled.";
  return error?.message ?? summary ?? `${property ?? "A property"} is violated.`;
}

/**
 * How much was looked at. A simulation must not read as a search of every state.
 * @param {Partial<Result>} result
 */
function extentOf({ behaviours, bound, distinct }) {
  const steps = typeof bound === "number" ? `${bound} steps` : "";
  if (behaviours !== undefined)
    return ` in ${behaviours.toLocaleString("en")} random behaviours${steps && ` of up to ${steps}`}`;
  const states = distinct ? ` (${distinct.toLocaleString("en")} distinct states)` : "";
  return `${steps && ` within ${steps}`}${states}`;
}

/**
 * What has no place of its own goes on the spec's first line.
 * @param {Result} result
 * @param {string} spec
 * @returns {[vscode.Uri, vscode.Diagnostic[]][]}
 */
function problemsOf(result, spec) {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const unused = (result.unused_actions ?? []).map((name) => ({
    code: "unused-action",
    message: `${name} never took a step`,
  }));
  const found = [...(result.warnings ?? []), ...unused].map((one) => problem(one, Warning, spec));
  if (!["ok", "unknown"].includes(result.result)) {
    const { causes = [] } = result;
    const failure = result.error ?? { ...causes[0], code: result.result, message: verdictOf(result) };
    found.unshift(problem(failure, Error, spec, causes));
  }
  return found;
}

/**
 * @param {Message} said
 * @param {vscode.DiagnosticSeverity} severity
 * @param {string} spec
 * @param {Cause[]} causes
 * @returns {[vscode.Uri, vscode.Diagnostic[]]}
 */
function problem(said, severity, spec, causes = []) {
  const { uri, range } = locate(said, spec);
  const lines = [said.message, ...(said.notes ?? []), ...(said.help ? [`help: ${said.help}`] : [])];
  const diagnostic = new vscode.Diagnostic(range, lines.join("\n"), severity);
  diagnostic.source = "riata";
  diagnostic.code = said.code;
  diagnostic.relatedInformation = causes.map((cause) => ({
    location: locate(cause, spec),
    message: `At step ${cause.step}, ${cause.atom} is ${cause.value ? "TRUE" : "FALSE"}`,
  }));
  return [uri, [diagnostic]];
}

/**
 * The editor widens an empty range to the word there, and cuts a long one at the line's end.
 * @param {Place} place
 * @param {string} spec
 */
function locate({ file, line = 1, column }, spec) {
  const [start, end] = column ? [column - 1, column - 1] : [0, Number.MAX_SAFE_INTEGER];
  return {
    uri: vscode.Uri.file(path.resolve(path.dirname(spec), file ?? spec)),
    range: new vscode.Range(line - 1, start, line - 1, end),
  };
}

module.exports = { problemsOf, verdictOf };
