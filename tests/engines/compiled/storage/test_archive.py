"""A search that outgrows its table gives what one in memory does."""

import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from engines.compiled.storage.post import check, essence, write_post

from riata.engines.compiled import engine
from riata.engines.compiled.storage import scratch

WIDE = """
EXTENDS Naturals
VARIABLES x, y, z
Init == x \\in 0..{first} /\\ y \\in 0..{first} /\\ z = 0
Next == \\/ x' = (x + 1) % 700 /\\ UNCHANGED <<y, z>>
        \\/ y' = (y * 7 + 1) % 701 /\\ UNCHANGED <<x, z>>
        \\/ y' = (y + 699) % 701 /\\ z' = 1 - z /\\ UNCHANGED x
"""
WIDE_STATES = 700 * 701 * 2


@pytest.mark.parametrize("place", ["memory", "disk"])
@pytest.mark.parametrize(
    ("name", "options", "verdict"),
    [
        ("plain", {}, "ok"),
        ("plain", {"length": 9}, "ok"),
        ("violation", {}, "violation"),
        ("violation", {"max_errors": 7}, "violation"),
        ("symmetry", {}, "ok"),
        ("symmetry and view", {}, "violation"),
        ("view of the level", {}, "ok"),
        ("hiding view", {}, "violation"),
        ("registers", {}, "ok"),
    ],
)
def test_the_result_is_that_of_a_search_in_memory(name, options, verdict, place, write_spec, cramp):
    spec = write_post(write_spec, name)
    expected, _ = check(spec, workers=1, **options)
    assert expected.verdict == verdict
    cramp(place, held=250_000)
    found, said = check(spec, workers=1 if name == "hiding view" else 3, **options)
    assert essence(found) == essence(expected)
    assert ("the search goes on in" in said) == (place == "disk")


def test_liveness_ends_in_unknown_with_the_safety_verdict(write_spec, cramp):
    cramp("disk")
    result, _ = check(write_post(write_spec, "lasso"))
    assert (result.verdict, result.error.code) == ("unknown", "liveness-unchecked")
    assert "no safety check fails" in result.error.message and "NotedTwice" in result.error.message


@pytest.mark.parametrize("first", [0, 699], ids=["many levels", "many initial states"])
def test_a_tight_limit_is_kept_and_no_file_is_left(first, write_spec, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "room_for_runs", lambda limits: 12 << 20)
    (folder := tmp_path / "scratch").mkdir()
    result, said = check(write_spec(WIDE.format(first=first)), scratch=folder, workers=2)
    assert (result.verdict, result.distinct) == ("ok", WIDE_STATES)
    assert str(folder) in said and not os.listdir(folder)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a limit on the size of files")
def test_a_full_disk_is_a_clear_error(write_spec, tmp_path):
    spec = write_spec(WIDE.format(first=0))
    check(spec, length=1, checkpoint=tmp_path / "to fill the cache")
    limited = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)); "
        "from riata.engines.compiled import engine; engine.room_for_runs = lambda _: 12 << 20; "
        "from riata.cli import group; sys.exit(group.run(sys.argv[1:]))"
    )
    flags = ["--engine", "compiled", "--scratch", tmp_path, "--json"]
    command = [sys.executable, "-c", limited, "check", spec, *flags]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert json.loads(ended.stdout)["result"] == "error"
    assert f"cannot keep states in {tmp_path}: File too large" in ended.stdout
    assert f"the search goes on in {tmp_path}" in ended.stderr


def test_the_last_of_a_disk_is_left_free(write_spec, cramp, monkeypatch):
    cramp("disk")
    usage = SimpleNamespace(total=1 << 40, free=100 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    result, _ = check(write_post(write_spec, "plain"))
    assert result.error.code == "disk" and "but for the last 100M" in result.error.message


def test_a_temporary_folder_that_is_held_in_memory_is_passed_over(tmp_path, monkeypatch):
    mounts = [("/", "ext4"), (str(tmp_path), "ext4"), (str(tmp_path), "tmpfs")]
    partitions = [SimpleNamespace(mountpoint=place, fstype=kind) for place, kind in mounts]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: partitions)
    monkeypatch.setattr("tempfile.gettempdir", lambda: str(tmp_path))
    assert scratch.Scratch(None).folder != tmp_path
    partitions.pop()
    assert scratch.Scratch(None).folder == tmp_path
