// The coverage plots: a tab for each statistics file, fed by `riata coverage --follow`.

const fs = require("node:fs");
const path = require("node:path");
const consumers = require("node:stream/consumers");
const vscode = require("vscode");
const { openPage } = require("./page");
const { launch } = require("./program");

/** Enough of a file to hold the start of its first sample. */
const HEAD_BYTES = 65536;

class Coverage {
  /** @type {Map<string, vscode.WebviewPanel>} */
  #tabs = new Map();
  /** @type {Set<string>} A file opens by itself only once, so that its tab can be closed. */
  #opened = new Set();

  /** @param {vscode.OutputChannel} log */
  constructor(log) {
    this.log = log;
  }

  /** @param {string} file It need not exist yet. */
  async show(file) {
    this.#opened.add(file);
    const open = this.#tabs.get(file);
    if (open) return open.reveal(undefined, true);
    const { child, answer } = launch(["coverage", file, "--follow", "--no-open"], undefined, this.log);
    const tab = openPage(`Coverage: ${path.basename(file)}`);
    this.#tabs.set(file, tab);
    tab.onDidDispose(() => {
      this.#tabs.delete(file);
      child.kill();
    });
    try {
      await connect(tab.webview, (await answer).url);
    } catch (error) {
      if (child.killed) return; // The tab was closed before its page came.
      tab.dispose();
      throw error;
    }
  }

  /** @param {string} file */
  async grew(file) {
    const wanted = vscode.workspace.getConfiguration("riata").get("openCoverage");
    if (!wanted || this.#opened.has(file)) return;
    if ((await holdsStatistics(file)) && !this.#opened.has(file)) await this.show(file);
  }

  /**
   * A simulation that never began, as of a spec with a syntax error, has nothing to plot.
   * @param {string} file
   */
  closeIfEmpty(file) {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.size) this.#tabs.get(file)?.dispose();
  }

  /** @param {string} file */
  forget(file) {
    this.#opened.delete(file);
  }

  dispose() {
    for (const tab of this.#tabs.values()) tab.dispose();
  }
}

/**
 * The page asks through us, since it may be on another machine than the server's loopback.
 * @param {vscode.Webview} webview
 * @param {string} url
 */
async function connect(webview, url) {
  const get = async (route = "") => (await fetch(url + route)).text();
  webview.onDidReceiveMessage(async () => webview.postMessage(await get("data").catch(() => null)));
  webview.html = await get();
}

/**
 * Logs and traces are NDJSON too.
 * @param {string} file
 */
async function holdsStatistics(file) {
  const head = await consumers.text(fs.createReadStream(file, { end: HEAD_BYTES })).catch(() => "");
  return ["traces", "duration", "generated"].every((key) => head.includes(`"${key}":`));
}

module.exports = { Coverage };
