"""Reading a statistics file, whole or as it grows."""

import json

import pytest
from explaining.coverage.written import own_sample, queue_lines, queue_sample, tlc_line

from riata.core.diagnostics import RiataError
from riata.core.samples import MOST_SAMPLES, Run, Sample
from riata.formats.statistics import MAX_LINE, Statistics

THREE = queue_lines(1, 2, 3)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stats.ndjson"


@pytest.fixture
def read(path):
    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        file = Statistics(str(path))
        file.read()
        return file

    return read


def times(file):
    return [[sample.duration for sample in run.samples] for run in file.runs]


@pytest.mark.parametrize(
    "text",
    [
        THREE,
        THREE.replace("\n", "\r\n"),
        THREE.replace("\n", "\r"),
        THREE.replace("\n", "\n \n"),
        "\ufeff" + THREE,
        THREE.rstrip(),
        THREE + queue_lines(4)[:50],
    ],
    ids=["clean", "CRLF", "CR", "blank lines", "BOM", "no line end", "half a last line"],
)
def test_a_line_is_read_as_the_sample_that_wrote_it(read, text):
    file = read(text)
    assert [run.samples for run in file.runs] == [[queue_sample(n) for n in (1, 2, 3)]]
    assert (file.samples, file.warnings) == (3, [])


def test_what_tlc_did_not_measure_is_unknown(read):
    [run] = read(tlc_line(2)).runs
    assert run.samples == [Sample(2, traces=20, generated=2000, levelmean=23, levelvariance=49)]


def test_an_action_count_that_wrapped_is_unknown_from_then_on(read):
    counts = [2**31 - 5, -(2**31) + 5, 7, 2**31 - 1]
    lines = [tlc_line(n + 1, actions={"A": count, "B": n}) for n, count in enumerate(counts)]
    [run] = read("".join(lines)).runs
    assert [s.actions["A"] for s in run.samples] == [2**31 - 5, None, None, None]
    assert [s.actions["B"] for s in run.samples] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (THREE + queue_lines(1, 2), [[1, 2, 3], [1, 2]]),
        (THREE + queue_lines(4, seed=2), [[1, 2, 3], [4]]),
        (THREE + tlc_line(60), [[1, 2, 3], [60]]),
        (tlc_line(60) + tlc_line(60, generated=5), [[60], [60]]),
        (THREE + queue_lines(4)[:50] + queue_lines(1), [[1, 2, 3], [1]]),
        (tlc_line(1) + tlc_line(2, generated=-1), [[1, 2]]),
        (tlc_line(1) + tlc_line(2) + tlc_line(1, worker=1) + tlc_line(3), [[1, 2, 3]]),
    ],
    ids=["time", "seed", "tool", "count", "killed mid-line", "overflow", "another worker"],
)
def test_where_a_run_begins(read, text, expected):
    file = read(text)
    assert (times(file), file.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("$ cat stats.ndjson", "not one JSON object"),
        ("[1]", "not a JSON object"),
        ('{"action": "Put"}', "no `duration`"),
        ('{"duration": 1, "generated": "many"}', "`generated` is not a number"),
        ('{"duration": NaN, "generated": 1}', "`duration` is out of range"),
        ('{"duration": 1, "generated": 1, "actions": 3}', "`actions` is not an object"),
        ("[" * 100_000, "nested more than 100 deep"),
    ],
    ids=lambda text: text[:20],
)
def test_another_line_is_skipped_with_its_place(read, line, why):
    file = read(f"{queue_lines(1)}{line}\n{queue_lines(2)}")
    [warning] = file.warnings
    assert (times(file), warning.span.line) == ([[1, 2]], 2)
    assert why in warning.message


def test_a_sample_after_a_half_line_may_have_its_keys_in_any_order(read):
    ordered = json.dumps(json.loads(queue_lines(1)), sort_keys=True)
    file = read(f"{THREE}{ordered[:40]}{ordered}\n")
    assert (times(file), file.warnings) == ([[1, 2, 3], [1]], [])


def test_many_skipped_lines_are_counted(read):
    warnings = read(THREE + "noise\n" * 50).warnings
    assert len(warnings) == 4
    assert warnings[-1].message.startswith("50 lines")


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "it is empty"),
        (THREE[:50], "not complete"),
        (THREE.encode("utf-16-le"), "save the file as UTF-8"),
        ("noise\n" * 50 + THREE, "not one JSON object"),
        ("x" * (MAX_LINE + 1), "more than 1,000,000 characters"),
    ],
    ids=["empty", "half a line", "UTF-16", "another kind", "long"],
)
def test_a_file_without_statistics_is_refused(read, content, why):
    with pytest.raises(RiataError, match=why):
        read(content)


def test_a_file_that_grows_by_single_bytes_reads_as_a_whole_one(path):
    text = THREE + own_sample(1, actions={"Größe": 1}).line()
    file = Statistics(str(path))
    with path.open("wb", buffering=0) as growing:
        for byte in text.encode():
            growing.write(bytes([byte]))
            file.refresh()
    assert (times(file), file.samples, file.warnings) == ([[1, 2, 3], [1]], 4, [])
    assert file.runs[1].samples[0].actions == {"Größe": 1}


@pytest.mark.parametrize("seconds", [[], [7], [5, 6, 7, 8]])
def test_a_replaced_file_is_read_from_its_start(read, path, seconds):
    file = read(THREE)
    path.write_text(queue_lines(*seconds))
    file.refresh()
    assert times(file) == ([seconds] if seconds else [])


def test_a_long_run_is_thinned_evenly_and_keeps_its_ends():
    kept = [sample.duration for sample in Run(map(Sample, range(10_000))).samples]
    assert MOST_SAMPLES / 2 <= len(kept) <= MOST_SAMPLES
    assert kept == [*range(0, 9_999, kept[1]), 9_999]
