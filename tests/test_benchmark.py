"""The benchmark's measurements and arithmetic. Neither needs TLC."""

import importlib
import sys

import pytest

MIB = 2**20


@pytest.fixture
def benchmark(repository, monkeypatch):
    monkeypatch.syspath_prepend(repository / "benchmark")
    return importlib.import_module("run")


def test_memory_is_summed_over_the_process_tree(benchmark, tmp_path):
    child = "import time; held = b'x' * (100 << 20); time.sleep(1)"
    parent = (
        "import subprocess, sys; held = b'x' * (100 << 20)\n"
        f"subprocess.run([sys.executable, '-c', {child!r}]); print('done'); sys.exit(7)"
    )
    run = benchmark.measure([sys.executable, "-c", parent], tmp_path, {}, 600)
    assert (run.code, run.output) == (7, "done\n")
    assert run.memory > 200 * MIB


def test_a_run_that_outlasts_its_time_has_no_verdict(benchmark, tmp_path):
    run = benchmark.measure(
        [sys.executable, "-c", "import signal; signal.pause()"], tmp_path, {}, 0
    )
    with pytest.raises(benchmark.WrongAnswer, match="no verdict"):
        benchmark.confirm("TLC", {"result": "ok"}, run, benchmark.TLC_VERDICTS.get(run.code), None)


def test_a_wrong_count_is_not_timed(benchmark):
    with pytest.raises(benchmark.WrongAnswer, match="found 4 states, not 5"):
        benchmark.confirm("Riata", {"result": "ok", "distinct": 5}, None, "ok", 4)


def test_the_means_are_geometric(benchmark):
    def row(seconds, memory):
        tlc, riata = benchmark.Cost(32, 100 * MIB), benchmark.Cost(seconds, memory * MIB)
        return benchmark.Row({"id": "a/A", "distinct": 1000}, tlc, riata, benchmark.Cost(2, 0))

    *_, last, means = benchmark.table([row(16, 5), row(1, 20)]).splitlines()
    assert last == "| a/A | 1,000 | 32.00 s | 1.00 s | 32.0 | 2.00 s | 16.0 | 100 MiB | 20 MiB |"
    assert means == "| **geometric mean** | | | | **8.0** | | **16.0** | | **10%** |"
