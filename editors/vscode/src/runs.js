// Check or simulate a spec, one at a time, and show what came of it.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { openPage } = require("./page");
const { problemsOf, verdictOf } = require("./problems");
const { launch } = require("./program");

/** @typedef {"check" | "simulate"} Command */

class Runs {
  #problems = vscode.languages.createDiagnosticCollection("riata");
  /** @type {string | undefined} A folder for reports and statistics, made at the first run. */
  #scratch;
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #running;
  /** @type {vscode.WebviewPanel | undefined} */
  #report;

  /**
   * @param {vscode.OutputChannel} log
   * @param {import("./coverage").Coverage} coverage
   */
  constructor(log, coverage) {
    this.log = log;
    this.coverage = coverage;
  }

  /**
   * @param {Command} command
   * @param {string} file A spec or a cfg.
   */
  async start(command, file) {
    const spec = await specOf(file);
    if (!spec || !(await saveSources())) return;
    if (this.#running) throw new Error("a run is under way; stop it first");
    this.#scratch ??= fs.mkdtempSync(path.join(os.tmpdir(), "riata-"));
    const report = path.join(this.#scratch, "report.html");
    const statistics = path.join(this.#scratch, `${path.parse(file).name}.ndjson`);
    const words = [command, spec, "--report", report];
    if (file !== spec) words.push("--config", file);
    if (command === "simulate") words.push("--stats", statistics);
    const settings = vscode.workspace.getConfiguration("riata", vscode.Uri.file(spec));
    words.push(...settings.get(`${command}Arguments`, []));

    for (const old of [report, statistics]) fs.rmSync(old, { force: true });
    this.#problems.clear();
    this.#report?.dispose();
    const [result] = await Promise.all([
      this.#run(words, path.dirname(spec), `Riata: ${command} ${path.basename(file)}`),
      command === "simulate" && this.coverage.show(statistics),
    ]).finally(() => this.coverage.closeIfEmpty(statistics));
    this.#present(result, spec, report);
  }

  /** As Ctrl-C does, so that what was found so far is still reported. */
  stop() {
    this.#running?.kill("SIGINT");
  }

  dispose() {
    this.#running?.kill();
    this.#problems.dispose();
    this.#report?.dispose();
    if (this.#scratch) fs.rmSync(this.#scratch, { recursive: true, force: true });
  }

  /**
   * @param {string[]} words
   * @param {string} folder
   * @param {string} title
   */
  #run(words, folder, title) {
    const { child, answer, ended } = launch(words, folder, this.log);
    this.#running = child;
    ended.then(() => (this.#running = undefined));
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
    return vscode.window.withProgress(options, async (_, token) => {
      token.onCancellationRequested(() => this.stop());
      // The report is written after the answer.
      const [result] = await Promise.all([answer, ended]);
      return result;
    });
  }

  /**
   * @param {import("./problems").Result} result
   * @param {string} spec
   * @param {string} report
   */
  #present(result, spec, report) {
    this.#problems.set(problemsOf(result, spec));
    const verdict = verdictOf(result);
    this.log.appendLine(verdict);
    if ("seed" in result) this.log.appendLine(`To repeat the run, add --seed ${result.seed}`);
    if (result.result === "ok") vscode.window.showInformationMessage(`Riata: ${verdict}`);
    else if (result.result === "unknown") vscode.window.showWarningMessage(`Riata: ${verdict}`);
    else if (fs.existsSync(report) && result.trace) {
      this.#report = openPage(`Report: ${path.basename(spec)}`);
      this.#report.webview.html = fs.readFileSync(report, "utf8");
    } else vscode.commands.executeCommand("workbench.actions.view.problems");
  }
}

/**
 * A cfg belongs to the spec of the same name, or else to one beside it that the user picks.
 * @param {string} file
 */
async function specOf(file) {
  const { dir, name } = path.parse(file);
  const specs = fs.readdirSync(dir).filter((other) => other.endsWith(".tla"));
  if (!specs.length) throw new Error(`there is no .tla file beside ${path.basename(file)}`);
  const spec = specs.includes(`${name}.tla`)
    ? `${name}.tla`
    : await vscode.window.showQuickPick(specs, { title: `The spec for ${path.basename(file)}` });
  return spec && path.join(dir, spec);
}

/** A spec may extend any module that is open. Gives whether all could be saved. */
async function saveSources() {
  const edited = vscode.workspace.textDocuments.filter(
    ({ isDirty, fileName }) => isDirty && /\.(tla|cfg)$/.test(fileName),
  );
  return (await Promise.all(edited.map((document) => document.save()))).every(Boolean);
}

module.exports = { Runs };
