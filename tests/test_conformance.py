"""The conformance suites, which lie outside the repository and are skipped when absent."""

import shlex
import subprocess
import sys

import pytest

# One mutant ends by TLCSet("exit"), so its count of states depends on the order of the search.
# TLC itself gives Riata's 1,048 when the spec's Color is written {"black", "white"}.
ORDER_FREE = "^(?!ewd840/EWD840_json@EWD840:154:31$)"
# This one is refused with a located error. docs/apalache.md says why.
ANSWERED = "^(?!check-fun-in-infinite-subset$)"
# No behaviour of these is fair, so TLC passes any liveness property in them, even a false one.
# The case no-fair-behaviour-constraint of `faults` says that this is no pass.
UNFAIR = (
    "FiniteMonotonic/MCReplicatedLog|liveness-constraint-warning"
    "|examples-cf1s-folklore|examples-environment-controller"
)
FAIR = f"^(?!({UNFAIR})$)"
# Its graph is a RandomElement, so the count that it expects is that of one draw of TLC's.
UNDRAWN = "(?!github648$)"
# This one allows a refusal that names the encoding, in its text and its exit codes, but not in the
# JSON that it expects. To give that JSON, Riata would have to guess the encoding.
UNGUESSED = "^(?!cp1252-strings$)"


@pytest.mark.parametrize(
    "arguments",
    [
        "syntax",
        "pluscal",
        "pluscal-errors",
        "workflow",
        "traces",
        "ltl",
        "causes",
        "diagrams",
        "symbolic",
        f"faults --only {UNGUESSED}",
        "real",
        f"apalache --only {ANSWERED}",
        "reports --engine compiled",
        "reports --engine interpreted",
        f"models --engine compiled --only {FAIR}",
        f"models --engine interpreted --without slow --only {FAIR}",
        f"tlc --only {FAIR}{UNDRAWN}",
        f"mutants --engine compiled --only {ORDER_FREE}",
        f"mutants --engine interpreted --only {ORDER_FREE}",
    ],
)
def test_suite(suites, arguments):
    runner = suites / "run"
    riata = shlex.join([sys.executable, "-m", "riata"])
    # Other tests share the cores, so the limit is only there to end a hang.
    command = [sys.executable, runner, *arguments.split(), "--riata", riata, "--timeout", "600"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
