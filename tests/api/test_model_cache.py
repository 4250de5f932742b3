"""A stored model is used only while elaborating again would give the same."""

import os
import re
import shutil
import threading

import pytest

import riata
from riata.api import model_cache
from riata.api.models import loader
from riata.frontend import elaborate

SPEC = """EXTENDS Base, Naturals, FiniteSetsExt
CONSTANT Step
VARIABLE x
Init == x = 0
Next == x' = (x + Step) % Max({Size})
Small == x < 3"""
CFG = "INIT Init\nNEXT Next\nCONSTANT Step = 1"


def module(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"---- MODULE {path.stem} ----\n{body}\n====\n")


@pytest.fixture
def elaborations(monkeypatch):
    calls, load = [], elaborate.load
    monkeypatch.setattr(elaborate, "load", lambda *a, **k: calls.append(a) or load(*a, **k))
    return calls


@pytest.fixture
def check(tmp_path, monkeypatch, elaborations):
    """Checks a model that has been stored, and has 6 states."""
    monkeypatch.setenv("RIATA_CACHE", str(tmp_path / "cache"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    module(tmp_path / "work/spec/Spec.tla", SPEC)
    module(tmp_path / "work/lib/Base.tla", "Size == 6")
    (tmp_path / "work/spec/Spec.cfg").write_text(CFG)

    def check(**options):
        options = {"lib": ["lib"], "engine": "interpreted"} | options
        result = riata.check("spec/Spec.tla", **options)
        return result.error.code if result.error else result.property or result.distinct

    assert (check(), check(), len(elaborations)) == (6, 6, 1)
    return check


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("spec/Spec.tla", "+ Step", "* Step", 1),
        ("spec/Spec.cfg", "= 1", "= 2", 3),
        ("lib/Base.tla", "6", "7", 7),
        ("lib/Base.tla", "6", "16", 16),
    ],
)
def test_an_edit_is_seen_whatever_its_time(name, old, new, expected, check, tmp_path):
    file = tmp_path / "work" / name
    before = file.stat()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert check() == expected


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        ("spec/Base.tla", "Size == 4", 4),
        ("lib/FiniteSetsExt.tla", "Max(S) == 2", 2),
        ("FiniteSetsExt.tla", "Max(S) == 5", 5),
        ("Base.class", "", "java-override"),
    ],
)
def test_a_new_file_that_hides_a_module_is_seen(name, body, expected, check, tmp_path):
    module(tmp_path / "work" / name, body)
    assert check() == expected
    (tmp_path / "work" / name).unlink()
    assert check() == 6


def test_the_choices_of_the_caller_are_seen(check):
    assert check(invariants=["Small"]) == "Small"
    assert check(constants={"Step": 3}) == 2
    assert check(next="Init") != 6
    assert check(lib=[]) == "missing-module"


def test_another_riata_does_not_use_it(check, elaborations, monkeypatch):
    monkeypatch.setattr(model_cache, "code_stamp", lambda *packages: "another")
    assert (check(), len(elaborations)) == (6, 2)


def test_a_copy_in_another_folder_has_its_own_files(check, elaborations, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(tmp_path / "work", tmp_path / "copy"))
    files = loader("spec/Spec.tla", lib=["lib"])().files
    assert len(elaborations) == 1 and files.writable == (tmp_path / "copy/spec",)
    assert tmp_path / "copy/lib/Base.tla" in files.own


def test_a_damaged_or_unwritable_cache_changes_nothing(check, elaborations, tmp_path):
    (stored,) = (tmp_path / "cache/models").iterdir()
    assert stored.stat().st_mode & 0o077 == 0
    stored.write_bytes(stored.read_bytes().replace(b"K\x06", b"K\x05"))
    assert (check(), check(), len(elaborations)) == (6, 6, 2)
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    assert check() == 6


def test_a_cfg_in_a_pipe_is_read_once(check, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.cfg")
    threading.Thread(target=pipe.write_text, args=(CFG.replace("1", "2"),), daemon=True).start()
    assert check(config=pipe) == 3


def test_a_second_run_says_the_same_without_the_front_end(write_spec, start_riata):
    spec = write_spec(SPEC.replace("Base, ", "").replace("Size", "6"), CFG + "\nINVARIANT Small")

    def run(*options):
        arguments = ("check", spec, "--engine", "interpreted", *options)
        out, err = start_riata(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
        return re.sub(r"; \S+ s on", "", out), "tree_sitter" in err

    assert run()[0] == run()[0] != ""
    assert [run("--inv", "x < 6")[1] for _ in range(2)] == [True, False]


def test_a_second_run_that_passes_imports_only_what_it_needs(write_spec, start_riata):
    algorithm = """EXTENDS Naturals
(* --fair algorithm Count { variable x = [n |-> 0, unit |-> "step"];
   { Loop: while (x.n < 5) { x.n := x.n + 1 } } } *)
Typed == x \\in [n : 0..5, unit : {"step"}]"""
    spec = write_spec(algorithm, "SPECIFICATION Spec\nINVARIANT Typed\nPROPERTY Termination")
    for _ in range(2):
        arguments = ("check", spec, "--engine", "compiled")
        out, err = start_riata(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
        assert "No error found" in out and "7 distinct states" in out
    heavy = r"riata\.(?:frontend|explaining|views\.story|engines\.compiled\.codegen)|numpy|decimal"
    assert "riata.engines.compiled" in err and re.findall(heavy, err) == []
