// The commands. Every verdict and every page comes from the riata program.

const vscode = require("vscode");
const { Coverage } = require("./coverage");
const { Runs } = require("./runs");

/** @param {vscode.ExtensionContext} context */
function activate({ subscriptions }) {
  const log = vscode.window.createOutputChannel("Riata");
  const coverage = new Coverage(log);
  const runs = new Runs(log, coverage);

  /** @param {(uri: vscode.Uri) => Promise<void>} action */
  const guarded = (action) => (/** @type {vscode.Uri} */ uri) =>
    action(uri).catch(({ message }) => {
      log.appendLine(message);
      vscode.window.showErrorMessage(`Riata: ${message}`);
    });

  /** @type {Record<string, (uri: vscode.Uri) => Promise<void>>} */
  const commands = {
    "riata.check": async (uri) => runs.start("check", chosen(uri, [".tla", ".cfg"])),
    "riata.simulate": async (uri) => runs.start("simulate", chosen(uri, [".tla", ".cfg"])),
    "riata.stop": async () => runs.stop(),
    "riata.coverage": async (uri) => coverage.show(chosen(uri, [".ndjson"])),
  };
  for (const [name, action] of Object.entries(commands))
    subscriptions.push(vscode.commands.registerCommand(name, guarded(action)));

  const watcher = vscode.workspace.createFileSystemWatcher("**/*.ndjson");
  const grew = guarded(({ fsPath }) => coverage.grew(fsPath));
  watcher.onDidCreate(grew);
  watcher.onDidChange(grew);
  watcher.onDidDelete(({ fsPath }) => coverage.forget(fsPath));
  subscriptions.push(watcher, coverage, runs, log);
}

/**
 * The file that a menu named, or else one in sight. A page may have the focus, and is no editor.
 * @param {vscode.Uri | undefined} uri
 * @param {string[]} endings
 */
function chosen(uri, endings) {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const file = [uri, ...[activeTextEditor, ...visibleTextEditors].map((e) => e?.document.uri)].find(
    (one) => one?.scheme === "file" && endings.some((ending) => one.fsPath.endsWith(ending)),
  );
  if (!file) throw new Error(`open a ${endings.join(" or ")} file first`);
  return file.fsPath;
}

module.exports = { activate };
