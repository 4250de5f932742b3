"""Every `riata` command that a page shows is run, in its order, and must give a result.

`Spec.tla` is the payment example, and `tlc.out` is TLC's counterexample for it. The tutorial, the
console sessions and `--ray` have tests of their own.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from programs import needed

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "fuzz" / "samples"
RESULTS = {0, 3, 12, 13}
PRELUDE = """set -o pipefail
tlc() { cat tlc.out; }
NuSMV() { cat nusmv.out; }
riata() { exec "$0" -m riata "$@"; }
"""
SERVES = re.compile(r"--live|--follow|riata server")


def commands(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    shown = re.compile(r"(.*\| )?riata (?!.*--ray)|quint compile ")
    return [re.sub(r"\s+(&|#\s[^']*)$", "", line) for line in lines if shown.match(line)]


PAGES = [p for p in sorted((ROOT / "docs").glob("*.md")) if commands(p) and p.stem != "tutorial"]


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "tests/frontend/quint/specs", tmp_path / "tests/frontend/quint/specs")
    payment = ROOT / "examples" / "Payment.tla"
    (tmp_path / "Spec.tla").write_text(payment.read_text().replace("MODULE Payment", "MODULE Spec"))
    for source, names in [
        (payment.with_suffix(".cfg"), ["Spec.cfg", "Small.cfg"]),
        (Path(__file__).with_name("tlc.out"), ["tlc.out", "trace.out"]),
        (SAMPLES / "nusmv.out", ["nusmv.out"]),
        (SAMPLES / "stats.ndjson", ["guided.ndjson"]),
    ]:
        for name in names:
            shutil.copy(source, tmp_path / name)
    (tmp_path / ".local" / "bin").mkdir(parents=True)
    return tmp_path


def run(command, folder):
    """A command that serves is stopped once it says where."""
    script = PRELUDE + command.replace("riata server", "riata server --port 0")
    with subprocess.Popen(
        ["bash", "-c", script, sys.executable],
        cwd=folder,
        env=os.environ | {"HOME": str(folder), "BROWSER": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        if SERVES.search(command):
            assert any("127.0.0.1" in line for line in process.stdout), command
            process.send_signal(signal.SIGINT)
        output = process.stdout.read()
    assert process.returncode in RESULTS, f"{command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_give_a_result(page, folder):
    for command in commands(page):
        if command.startswith("quint"):
            needed("quint")
        run(command, folder)


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("api.md", ["NoLostUpdate is violated", "ChargedOnce fails at step 6"]),
        ("simulation.md", ["violation {'Ask': "]),
    ],
)
def test_the_python_of_a_page_runs(page, printed, folder):
    text = (ROOT / "docs" / page).read_text()
    code = "".join(re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    output = subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True)
    assert [each for each in printed if each not in output] == []
