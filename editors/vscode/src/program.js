// Start the riata program.

const { spawn } = require("node:child_process");
const { createInterface } = require("node:readline");
const vscode = require("vscode");

/**
 * `answer` is the one line that `--json` prints. It fails with the program's last words if none
 * comes. Standard error, which has the progress and what a spec prints, goes to the log.
 * @param {string[]} words
 * @param {string | undefined} folder
 * @param {vscode.OutputChannel} log
 */
function launch(words, folder, log) {
  const program = vscode.workspace.getConfiguration("riata").get("path", "riata");
  log.appendLine(`> ${program} ${words.join(" ")}`);
  const env = { ...process.env, NO_COLOR: "1", PYTHONUTF8: "1" };
  const child = spawn(program, [...words, "--json"], { cwd: folder, env });
  child.stdin.end();
  let lastWords = "";
  createInterface(child.stderr).on("line", (line) => {
    log.appendLine(line);
    lastWords = line || lastWords;
  });
  /** @type {Promise<string>} */
  const line = new Promise((resolve, reject) => {
    const advice = "Install Riata, or give its place in the setting riata.path.";
    createInterface(child.stdout).once("line", resolve);
    child.on("error", ({ message }) => reject(new Error(`${message}. ${advice}`)));
    child.on("close", (code, signal) =>
      reject(new Error(signal ? `ended by ${signal}` : lastWords || `exit code ${code}`)),
    );
  });
  /** @type {Promise<void>} */
  const ended = new Promise((resolve) => child.on("close", () => resolve()));
  return { child, ended, answer: line.then(JSON.parse) };
}

module.exports = { launch };
