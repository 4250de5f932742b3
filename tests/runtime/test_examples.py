"""The examples do what their docstrings say, and the benchmark runs."""

import re
import subprocess
import sys

import pytest

LINE = (
    "'compass' is invalid (context: 'external' transition). "
    """Errors: ["'north' must be greater than or equal to 0"] (time: 6)"""
)


@pytest.fixture
def python(repository, tmp_path):
    def python(script, *arguments):
        command = [sys.executable, "-W", "error", repository / script, *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120)

    return python


def test_the_compass_logs_its_fault_and_flies_on(python):
    run = python("examples/runtime/compass.py")
    assert (run.returncode, run.stdout) == (0, f"ERROR {LINE}\nLanded. Violations: 1.\n")


def test_the_strict_compass_stops(python):
    run = python("examples/runtime/compass.py", "--strict")
    assert (run.returncode, run.stdout) == (1, f"CRITICAL {LINE}\n")
    assert run.stderr == "Stopped with north = -8.\n"


def test_the_help_desk_starves_a_call(python, tmp_path):
    run = python("examples/runtime/help_desk.py", "--report", "call.html")
    assert run.stderr.startswith("'call 3' is invalid")
    assert "was due by time 9, and the next step came at time 12" in run.stdout
    assert run.stdout.endswith("Violations: 1.\n")
    assert "due by time 9" in (tmp_path / "call.html").read_text(encoding="utf-8")


def test_the_fair_help_desk_answers_in_time(python):
    run = python("examples/runtime/help_desk.py", "--fair")
    assert (run.stdout, run.stderr) == ("Violations: 0.\n", "")


def test_the_benchmark_prints_a_row_for_each_variant(python):
    run = python("benchmark/runtime.py", "--runs", "1", "--iterations", "200")
    assert run.returncode == 0, run.stderr
    assert run.stdout.splitlines()[-1].startswith("| two range checks, on |")


def test_the_manual_shows_what_its_code_prints(python, repository, tmp_path):
    manual = (repository / "docs/runtime.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```\s*(?:```text\n(.*?)```)?", manual, re.DOTALL)
    assert len(blocks) == 3
    for code, output in blocks:
        (tmp_path / "block.py").write_text(code, encoding="utf-8")
        run = python(tmp_path / "block.py")
        assert run.returncode == 0, run.stderr
        assert output in (run.stdout or run.stderr)
