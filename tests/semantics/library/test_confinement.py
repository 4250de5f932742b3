"""A host with a folder keeps a spec's files inside it."""

import pytest

from riata.core.values import TRUE
from riata.semantics.library import Host

MODULES = "Json, CSV, IOUtils"
USES = [
    "JsonDeserialize({})",
    "ndJsonDeserialize({})",
    "JsonSerialize({}, 2)",
    "ndJsonSerialize({}, <<2>>)",
    'CSVWrite("2", <<>>, {})',
    'CSVRead(<<"a">>, ",", {})',
    "CSVRecords({})",
    "IOSerialize(2, {}, FALSE)",
    "IODeserialize({}, FALSE)",
]


@pytest.fixture
def host(tmp_path):
    (tmp_path / "outer.json").write_text("1")
    (folder := tmp_path / "inner").mkdir()
    (folder / "link.json").symlink_to(tmp_path / "outer.json")
    (folder / "loop").symlink_to(folder / "loop")
    return Host(folder=folder)


@pytest.mark.parametrize("use", USES)
def test_no_path_leads_out(use, host, failure, tmp_path):
    for path in ("../outer.json", "link.json", "loop/../link.json", tmp_path / "outer.json"):
        assert failure(MODULES, use.format(f'"{path}"'), host).code == "outside-folder"
    assert (tmp_path / "outer.json").read_text() == "1"


def test_operators_that_report_failure_in_their_result_do_so(host, evaluate, tmp_path):
    options = '[format |-> "TXT", charset |-> "UTF-8", openOptions |-> <<>>]'
    for use in (f'Serialize("2", "link.json", {options})', f'Deserialize("link.json", {options})'):
        assert evaluate(MODULES, f"{use}.exitValue", host) == 1
    assert (tmp_path / "outer.json").read_text() == "1"


def test_a_relative_path_starts_in_the_folder(host, evaluate):
    assert evaluate(MODULES, 'JsonSerialize("a/b.json", 5)', host) is TRUE
    assert (host.folder / "a" / "b.json").read_text() == "5"
    assert evaluate(MODULES, 'JsonDeserialize("a/../a/b.json")', host) == 5


def test_the_environment_is_hidden(host, failure):
    assert failure(MODULES, "IOEnv", host).code == "outside-folder"
