// A stand-in for the editor, with the extension loaded into it. The riata program is the real one.

const Module = require("node:module");
const manifest = require("../package.json");

const uri = (fsPath) => ({ scheme: "file", fsPath });
const nothing = () => {};

class Tab {
  closed = false;
  webview = {
    html: "",
    onDidReceiveMessage: (listener) => (this.hear = listener),
    postMessage: (message) => this.answer(message),
  };

  constructor(title) {
    this.title = title;
  }

  /** What the page's script does once a second. */
  ask() {
    return new Promise((resolve) => {
      this.answer = (text) => resolve(JSON.parse(text));
      this.hear("data");
    });
  }

  reveal() {}

  onDidDispose(listener) {
    this.onClose = listener;
  }

  dispose() {
    this.closed = true;
    this.onClose?.();
  }
}

class Editor {
  commands = new Map();
  messages = [];
  log = [];
  problems = [];
  tabs = [];
  documents = [];
  subscriptions = [];
  settings = Object.fromEntries(
    Object.entries(manifest.contributes.configuration.properties).map(([name, setting]) => [
      name.replace("riata.", ""),
      setting.default,
    ]),
  );

  /** Runs a command on the file in the active editor. */
  run(command, file) {
    vscode.window.activeTextEditor = file && { document: { uri: uri(file) } };
    return this.commands.get(command)();
  }

  close() {
    for (const subscription of this.subscriptions) subscription.dispose();
  }
}

let editor;
const say = (level) => (text) => editor.messages.push(`${level}: ${text}`);

const vscode = {
  Uri: { file: uri },
  ViewColumn: {},
  ProgressLocation: {},
  DiagnosticSeverity: { Error: "error", Warning: "warning" },
  Range: class {
    constructor(line, character) {
      this.start = { line, character };
    }
  },
  Diagnostic: class {
    constructor(range, message, severity) {
      Object.assign(this, { range, message, severity });
    }
  },
  commands: {
    registerCommand: (name, action) => editor.commands.set(name, action) && { dispose: nothing },
    executeCommand: nothing,
  },
  languages: {
    createDiagnosticCollection: () => ({
      set: (entries) => {
        editor.problems = entries.map(([{ fsPath }, [problem]]) => ({ file: fsPath, ...problem }));
      },
      clear: () => (editor.problems = []),
      dispose: nothing,
    }),
  },
  window: {
    visibleTextEditors: [],
    createOutputChannel: () => ({ appendLine: (line) => editor.log.push(line), dispose: nothing }),
    createWebviewPanel: (_, title) => editor.tabs[editor.tabs.push(new Tab(title)) - 1],
    showInformationMessage: say("information"),
    showWarningMessage: say("warning"),
    showErrorMessage: say("error"),
    showQuickPick: async (items) => items[0],
    withProgress: (_, task) => task({}, { onCancellationRequested: nothing }),
  },
  workspace: {
    get textDocuments() {
      return editor.documents;
    },
    getConfiguration: () => ({ get: (name) => editor.settings[name] }),
    createFileSystemWatcher: () => ({
      onDidCreate: nothing,
      onDidChange: (listener) => (editor.changed = (file) => listener(uri(file))),
      onDidDelete: (listener) => (editor.deleted = (file) => listener(uri(file))),
      dispose: nothing,
    }),
  },
};

const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));

function startEditor() {
  editor = new Editor();
  require(`../${manifest.main}`).activate(editor);
  return editor;
}

module.exports = { manifest, startEditor };
