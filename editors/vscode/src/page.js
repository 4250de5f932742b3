// A tab for one of Riata's pages, each of which brings its own content security policy.

const vscode = require("vscode");

/**
 * It opens beside the spec, which keeps the focus.
 * @param {string} title
 */
function openPage(title) {
  return vscode.window.createWebviewPanel(
    "riata",
    title,
    { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
    { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] },
  );
}

module.exports = { openPage };
