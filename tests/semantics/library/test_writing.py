"""A spec writes only under its own folder and the working folder, and never its own files."""

import os
from pathlib import Path

import pytest

import riata

WRITES = [
    "JsonSerialize({}, 1)",
    "ndJsonSerialize({}, <<1>>)",
    'CSVWrite("%s", <<1>>, {})',
    'CSVWriteRecord([a |-> 1], ",", TRUE, {})',
    "IOSerialize(1, {}, FALSE)",
    'Serialize("1", {}, [format |-> "TXT", charset |-> "UTF-8", openOptions |-> <<>>]) # <<>>',
]


@pytest.fixture
def writing(tmp_path, monkeypatch):
    """Makes `spec/M.tla`, which writes to a path, beside the folders `work`, `lib` and `other`."""
    for name in ("spec", "work", "lib", "other"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    Path("link").symlink_to(tmp_path / "other")
    Path("dangling").symlink_to(tmp_path / "other" / "new")
    Path("../lib/L.tla").write_text("---- MODULE L ----\n====")
    Path("../spec/M.cfg").write_text("INIT Init NEXT Next")
    os.link("../spec/M.cfg", "same")

    def write(path, use=WRITES[0], assumed=False):
        call = use.format(f'"{path}"')
        Path("../spec/M.tla").write_text(
            "---- MODULE M ----\nEXTENDS Json, CSV, IOUtils, L\nVARIABLE x\nInit == x = 0\n"
            + (f"ASSUME {call}\nNext == x' = 1" if assumed else f"Next == x' = 1 /\\ {call}")
            + "\n===="
        )
        return "../spec/M.tla"

    return write


def check(spec, engine="interpreted", **options):
    return riata.check(spec, lib=["../lib"], engine=engine, workers=1, **options)


@pytest.mark.parametrize("use", WRITES, ids=lambda use: use.partition("(")[0])
def test_no_operator_writes_elsewhere(writing, use):
    own = ("../spec/M.tla", "../spec/M.cfg", "same", "../lib/L.tla")
    for path in ("../other/new", "link/new", "dangling", "../work2/new", *own):
        result = check(writing(path, use), allow_write=["../lib"])
        assert result.error.code == "write-not-allowed", path
    assert os.listdir("../other") == []
    assert Path("same").read_text() == "INIT Init NEXT Next"


@pytest.mark.parametrize("path", ["new", "../spec/a/new", "../other/a/../../work/new", "/dev/null"])
def test_its_own_folder_and_the_working_folder_are_open(writing, path):
    assert check(writing(path)).verdict is riata.Verdict.OK
    assert os.path.exists(os.path.realpath(path)) and os.listdir("../other") == []


@pytest.mark.parametrize("engine", ["compiled", "symbolic"])
def test_every_engine(writing, engine):
    spec = writing("link/new", assumed=engine == "symbolic")
    assert check(spec, engine).error.code == "write-not-allowed"
    assert check(spec, engine, allow_write=["../other"]).verdict is riata.Verdict.OK
    assert os.listdir("../other") == ["new"]


@pytest.mark.parametrize(
    "command",
    [
        "check M.tla --engine=interpreted",
        "simulate M.tla --engine=interpreted --workers=1 --max-run=1",
        "tlc M.tla",
        'eval --spec=M.tla JsonSerialize("../other/new",1)',
    ],
)
def test_every_command(run, writing, monkeypatch, command):
    writing("../other/new")
    os.rename("../lib/L.tla", "../spec/L.tla")
    monkeypatch.chdir("../spec")
    refused = run(*command.split())
    assert refused.code and "--allow-write" in refused.out + refused.err
    assert os.listdir("../other") == []
    assert run(*command.split(), "--allow-write", "../other").code == 0
    assert os.listdir("../other") == ["new"]


def test_tracee(run, writing):
    Path("T.tla").write_text(
        '---- MODULE T ----\nEXTENDS Json\nSave == JsonSerialize("link/new", 1)\n===='
    )
    Path("trace").write_text('{"states": [{}]}')
    command = ("apalache", "tracee", "--trace=trace", "--expressions=Save", "T.tla")
    assert "write-not-allowed" in run(*command).out and os.listdir("../other") == []
    assert run(*command, "--allow-write=../other").code == 0
    assert os.listdir("../other") == ["new"]
