// Needs `riata` on the PATH.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { afterEach, beforeEach, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { manifest, startEditor } = require("./editor");

const COUNTER = "Next == x' = (x + 1) % 3\nSmall == x < 2";
const PLAIN = "INIT Init\nNEXT Next\n";

let editor, folder;

beforeEach(() => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "riata test "));
  editor = startEditor();
});

afterEach(() => {
  editor.close();
  fs.rmSync(folder, { recursive: true });
});

function write(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

/** The body starts on line 5. */
function writeSpec(body, config = PLAIN) {
  write("Spec.cfg", config);
  const head = "---- MODULE Spec ----\nEXTENDS Naturals, TLC\nVARIABLE x\nInit == x = 0";
  return write("Spec.tla", `${head}\n${body}\n====\n`);
}

const sample = (duration) => `${JSON.stringify({ traces: 1, duration, generated: 10 * duration })}\n`;
const totals = async (tab) => (await tab.ask()).runs[0].totals.map((total) => total.join(" "));

test("every command in the manifest is registered", () => {
  const declared = manifest.contributes.commands.map(({ command }) => command);
  assert.deepEqual([...editor.commands.keys()], declared);
});

test("an error is a problem at its place", async () => {
  const spec = writeSpec("Next == x' = nowhere");
  await editor.run("riata.check", spec);
  const [{ file, range, severity, code, message }] = editor.problems;
  assert.deepEqual(
    [file, range.start, severity, code],
    [spec, { line: 4, character: 13 }, "error", "unknown-name"],
  );
  assert.match(message, /nowhere/);
  assert.deepEqual(editor.tabs, []);
});

test("a violation is a problem at its cause, and opens the report until it is mended", async () => {
  const spec = writeSpec(COUNTER, `${PLAIN}INVARIANT Small`);
  await editor.run("riata.check", spec);
  const [{ range, message, relatedInformation }] = editor.problems;
  assert.equal(range.start.line, 5);
  assert.match(message, /^Small fails at step 2/);
  assert.equal(relatedInformation[0].message, "At step 2, x < 2 is FALSE");
  const [report] = editor.tabs;
  assert.match(report.webview.html, /Content-Security-Policy.*Small fails at step 2/s);

  const save = async () => Boolean(write("Spec.cfg", PLAIN));
  editor.documents.push({ isDirty: true, fileName: "Spec.cfg", save });
  await editor.run("riata.check", spec);
  assert.deepEqual(editor.problems, []);
  assert.ok(report.closed);
  assert.deepEqual(editor.messages, ["information: Riata: No error found (3 distinct states)."]);
});

test("a cfg of another name is checked with the spec that the user picks", async () => {
  writeSpec(COUNTER);
  await editor.run("riata.check", write("Other.cfg", `${PLAIN}INVARIANT Small`));
  assert.match(editor.problems[0].message, /^Small fails/);
});

test("a bounded run names its bound", async () => {
  editor.settings.checkArguments = ["--length", "0"];
  await editor.run("riata.check", writeSpec(COUNTER));
  assert.match(editor.messages[0], /No error found within 0 steps/);
});

test("a second run is refused, and a stopped one has no verdict", async () => {
  const spec = writeSpec(`Next == x' = x + 1 /\\ (x = 5 => PrintT("under way"))`);
  const running = editor.run("riata.check", spec);
  while (!editor.log.some((line) => line.includes("under way"))) await sleep(50);
  await editor.run("riata.check", spec);
  await editor.run("riata.stop");
  await running;
  assert.match(editor.messages[0], /^error: .*a run is under way/);
  assert.match(editor.messages[1], /^warning: Riata: No verdict: interrupted/);
});

test("what keeps a run from starting is said", async () => {
  const spec = writeSpec(COUNTER);
  await editor.run("riata.check", undefined);
  editor.settings.checkArguments = ["--nonsense"];
  await editor.run("riata.check", spec);
  editor.settings.path = path.join(folder, "missing");
  await editor.run("riata.check", spec);
  assert.equal(editor.messages.length, 3);
  assert.match(editor.messages[0], /open a \.tla or \.cfg file first/);
  assert.match(editor.messages[1], /No such option.*--nonsense/);
  assert.match(editor.messages[2], /ENOENT.*riata\.path/);
});

test("a simulation shows its coverage", async () => {
  editor.settings.simulateArguments = ["--max-run", "7", "--engine", "interpreted"];
  await editor.run("riata.simulate", writeSpec(COUNTER));
  assert.match(editor.messages[0], /No error found in 7 random behaviours of up to 100 steps/);
  assert.ok((await totals(editor.tabs[0])).includes("7 behaviours"));
});

test("a simulation that cannot begin leaves no plots", async () => {
  await editor.run("riata.simulate", writeSpec("Next == x' = nowhere"));
  assert.equal(editor.problems[0].code, "unknown-name");
  assert.ok(editor.tabs[0].closed);
});

test("a statistics file opens by itself, is followed, and stays closed", async () => {
  const file = write("stats.ndjson", sample(1));
  await Promise.all([editor.changed(file), editor.changed(file)]);
  const [tab] = editor.tabs;
  assert.equal(tab.title, "Coverage: stats.ndjson");
  assert.match(tab.webview.html, /Plotly/);
  assert.deepEqual(await totals(tab), ["1 s elapsed", "1 behaviour", "10 states generated"]);
  fs.appendFileSync(file, sample(2));
  assert.deepEqual(await totals(tab), ["2 s elapsed", "1 behaviour", "20 states generated"]);

  tab.dispose();
  await editor.changed(file);
  assert.equal(editor.tabs.length, 1);
  editor.deleted(file);
  await editor.changed(file);
  assert.equal(editor.tabs.length, 2);
});

test("no plots open for a log, or against the setting", async () => {
  await editor.changed(write("log.ndjson", '{"action": "Acquire", "duration": 3}\n'));
  editor.settings.openCoverage = false;
  await editor.changed(write("stats.ndjson", sample(1)));
  assert.deepEqual(editor.tabs, []);
});
