"""JSON and CSV files as people save them, and files that cannot be read."""

from pathlib import Path

import pytest

from riata.core.values import show
from riata.semantics.library.json_data import MAX_NESTING

JSON = 'JsonDeserialize("data")'
LINES = 'ndJsonDeserialize("data")'
TABLE = 'CSVRead(<<"a", "b">>, ",", "data")'

SAVED_AS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n  \n"),
    "no last newline": lambda text: text.rstrip("\n"),
}


@pytest.mark.parametrize("variant", SAVED_AS)
@pytest.mark.parametrize(
    ("expression", "text", "expected"),
    [
        (JSON, '{"a": [1, true],\n "b": "é"}\n', '[a |-> <<1, TRUE>>, b |-> "é"]'),
        (LINES, '{"a": 1}\n"x\u2028y"\n', '<<[a |-> 1], "x\u2028y">>'),
        (TABLE, "é,1\n2,\n", '<<[a |-> "é", b |-> "1"], [a |-> "2", b |-> ""]>>'),
        ('CSVRecords("data")', "a,b\n1,2\n", "2"),
    ],
    ids=["json", "ndjson", "csv", "count"],
)
def test_the_way_of_saving_does_not_matter(evaluate, variant, expression, text, expected):
    Path("data").write_bytes(SAVED_AS[variant](text).encode())
    assert show(evaluate("Json, CSV", expression)) == expected


def test_whole_numbers_are_exact_in_any_notation(evaluate):
    Path("data").write_text("[2.0, 1e3, -0, 12345678901234567890123, 9007199254740993.0, {}]")
    assert evaluate("Json", JSON) == (2, 1000, 0, 12345678901234567890123, 9007199254740993, ())


def test_a_fraction_that_is_not_used_does_no_harm(evaluate):
    Path("data").write_text('{"slots": 3, "waits": [0.25, 2.50e-1, 1e-9]}')
    assert evaluate("Json", f"{JSON}.slots") == 3
    assert evaluate("Json", f"ToJson({JSON}.waits)") == "[0.25,0.25,1e-9]"


@pytest.mark.parametrize(
    ("delimiter", "line"), [("|", "1|2"), ("\\t", "1\t2"), ("(,|;) *", "1;  2"), (",", "1,2,,")]
)
def test_delimiters(evaluate, delimiter, line):
    Path("data").write_text(line)
    table = evaluate("CSV", f'CSVRead(<<"a", "b">>, "{delimiter}", "data")')
    assert show(table) == '<<[a |-> "1", b |-> "2"]>>'


@pytest.mark.parametrize(
    ("expression", "content", "reason"),
    [
        (JSON, None, 'cannot read "data": No such file'),
        (JSON, b"", 'line 1 of "data": it is not valid JSON'),
        (JSON, b"[1,\n2\n3]", 'line 3 of "data": it is not valid JSON'),
        (JSON, b"[null]", "null has no value"),
        (f"{JSON}[1] = 1", b"[1.5]", "cannot compare 1.5 with 1: one is a fraction"),
        (JSON, b"[NaN]", "nan has no value"),
        (JSON, b"1e999999999", "more than 4,000 digits"),
        (JSON, b"1e9999999999999999999999", "more than 4,000 digits"),
        (JSON, b'"\\ud800"', "surrogate"),
        (JSON, b"[" * (MAX_NESTING + 2) + b"]" * (MAX_NESTING + 2), "nested more than"),
        (JSON, "[1]".encode("utf-16-le"), "not UTF-8"),
        (LINES, b"1\n\n{oops}\n", 'line 3 of "data"'),
        (TABLE, b"1,2\n1;2\n", 'line 2 of "data": expected 2 fields between ",", but found 1'),
        (TABLE, b'"1,5",2\n', "but found 3"),
        (TABLE, "é,1".encode("latin-1"), "not UTF-8"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_unreadable_file_is_explained(failure, expression, content, reason):
    if content is not None:
        Path("data").write_bytes(content)
    assert reason in failure("Json, CSV", expression).message


@pytest.mark.parametrize(
    "expression",
    [
        'JsonSerialize("data", <<1>>)',
        'ndJsonSerialize("data", <<1>>)',
        'IOSerialize(<<1>>, "data", FALSE)',
    ],
)
def test_a_file_is_replaced_in_one_step_and_stays_private(evaluate, expression):
    file = Path("data")
    file.write_text("old")
    file.chmod(0o600)
    with file.open() as reader:
        evaluate("Json, IOUtils", expression)
        assert reader.read() == "old"
    assert "1" in file.read_text() and file.stat().st_mode & 0o777 == 0o600
