"""Every reader takes UTF-16 with a byte-order mark, and none turns other bytes into a value."""

import io
import json

import pytest

import riata
from riata.core.decoding import LineReader, read_text
from riata.core.diagnostics import RiataError
from riata.formats import reading
from riata.formats.statistics import Statistics

MARKED = ["utf-8", "utf-16-le", "utf-16-be"]
TLC = 'Error: Deadlock reached.\nState 1: <Initial predicate>\n/\\ n = 1\n/\\ x = "pêche"\n\n'
ITF = '{"vars": ["x"], "states": [{"x": "pêche"}]}'


def saved(path, text, encoding):
    path.write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode(encoding))
    return str(path)


@pytest.mark.parametrize("encoding", MARKED)
def test_a_module_its_cfg_and_its_data(tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "d.json", '["é"]\n', encoding)
    saved(tmp_path / "d.csv", "é,b\n", encoding)
    saved(tmp_path / "M.cfg", 'CONSTANT C = "é"\nINIT Init\nNEXT Next\nINVARIANT I\n', encoding)
    module = """---- MODULE M ----
EXTENDS Json, CSV
CONSTANT C
VARIABLE x
Init == x = <<C, JsonDeserialize("d.json")[1], CSVRead(<<"a", "b">>, ",", "d.csv")[1].a>>
Next == UNCHANGED x
I == x # <<"é", "é", "é">>
====
"""
    result = riata.check(saved(tmp_path / "M.tla", module, encoding), engine="interpreted")
    assert result.trace.steps[0].state == {"x": ("é", "é", "é")}


@pytest.mark.parametrize("encoding", MARKED)
@pytest.mark.parametrize("text", [TLC, ITF], ids=["TLC", "ITF"])
def test_a_trace(tmp_path, text, encoding):
    [finding] = reading.read(reading.load(saved(tmp_path / "trace", text, encoding)))
    assert finding.trace.steps[0].state["x"] == "pêche"


@pytest.mark.parametrize(
    "text",
    [
        TLC,
        TLC.replace('x = "pêche"', "pêche = 1"),
        ITF,
        "-> State: 1.1 <-\n  n = 1\n  pêche = 1\n",
        "-> State: 1.1 <-\n  x = pêche\n",
    ],
    ids=["string", "name", "ITF", "NuSMV name", "NuSMV value"],
)
def test_a_trace_in_another_encoding_is_refused_at_the_character(tmp_path, text):
    (tmp_path / "trace").write_bytes(text.encode("cp1252"))
    with pytest.raises(RiataError, match="not valid UTF-8") as raised:
        reading.read(reading.load(str(tmp_path / "trace")))
    assert raised.value.diagnostic.span.start == text.index("ê")


def test_another_encoding_outside_the_trace_does_no_harm(tmp_path):
    (tmp_path / "trace").write_bytes("Parsing C:\\José\\M.tla\n".encode("cp1252") + TLC.encode())
    [finding] = reading.read(reading.load(str(tmp_path / "trace")))
    assert finding.trace.steps[0].state["x"] == "pêche"


@pytest.mark.parametrize("encoding", MARKED)
def test_a_followed_file_that_grows_by_single_bytes(tmp_path, encoding):
    path = tmp_path / "stats"
    lines = [{"duration": n, "generated": n, "actions": {"Ċ😀": n}} for n in (1, 2)]
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    followed = Statistics(saved(path, text, encoding))
    data = path.read_bytes()
    for end in range(len(data) + 1):
        path.write_bytes(data[:end])
        followed.refresh()
    [run] = followed.runs
    assert [sample.actions for sample in run.samples] == [{"Ċ😀": 1}, {"Ċ😀": 2}]
    assert followed.warnings == []


@pytest.mark.parametrize("encoding", MARKED)
def test_lines_of_joined_files(encoding):
    file = io.BytesIO("\ufeffa\r\nb\r\ufeffc\nd".encode(encoding))
    assert list(LineReader(10).lines(file, final=True)) == ["a\n", "b\n", "c\n", "d"]


def test_a_strict_reader_keeps_a_real_replacement_character(tmp_path):
    (tmp_path / "text").write_bytes("\ufffd".encode())
    assert read_text(tmp_path / "text", 10, strict=True) == "\ufffd"
    (tmp_path / "text").write_bytes(b"\xe9")
    with pytest.raises(RiataError, match="not UTF-8"):
        read_text(tmp_path / "text", 10, strict=True)
