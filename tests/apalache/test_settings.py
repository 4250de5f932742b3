"""A request: settings and a spec in memory, and an outcome without any file."""

import json

import pytest

from riata.apalache.commands import execute
from riata.apalache.settings import SettingsError, from_request

ROOT = "---- MODULE Root ----\r\nEXTENDS Base\r\nNext == x' = ~x\r\nInv == x\r\n===="
BASE = "---- MODULE Base ----\nVARIABLE x\nInit == x = TRUE\n===="


def test_both_spellings_give_the_same_settings():
    old = {
        "input": {"source": {"type": "string", "content": ROOT}},
        "checker": {"temporal-props": ["P"], "no-deadlocks": True, "timeout-smt-sec": 3},
    }
    new = {
        "source": {"kind": "string", "content": ROOT},
        "checker": {"temporal": ["P"], "no-deadlock": True, "timeout-smt": 3},
    }
    settings = from_request(json.dumps(new))
    assert (settings.temporal, settings.no_deadlock, settings.timeout_smt) == (("P",), True, 3)
    assert from_request(json.dumps(old)) == settings


@pytest.mark.parametrize(
    "given",
    [
        {"source": "Spec.tla"},
        {"source": {"kind": "file", "path": "Spec.tla"}},
        {"out-dir": "out"},
        {"checker": {"config": "Spec.cfg"}},
        {"checker": {"tuning": {"z3.trace": "true"}}},
    ],
)
def test_a_request_names_no_file(given):
    with pytest.raises(SettingsError, match="file"):
        from_request(json.dumps(given))


def test_imports_come_from_the_request_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Base.tla").write_text(BASE)

    def check(*aux):
        request = {"source": {"content": ROOT, "aux": aux}, "checker": {"inv": ["Inv"]}}
        return execute("check", from_request(json.dumps(request)))

    assert (check().failed_pass, check().error.code) == ("SanyParser", "missing-module")
    outcome = check(BASE)
    assert (outcome.code, outcome.failed_pass) == (12, "BoundedChecker")
    assert [state["x"] for state in outcome.counterexamples[0].itf()["states"]] == [True, False]
    assert [path.name for path in tmp_path.iterdir()] == ["Base.tla"]
