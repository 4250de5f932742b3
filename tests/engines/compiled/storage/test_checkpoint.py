"""A search that is stopped, however rudely, and resumed gives what an unbroken one does."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path
from random import Random

import pytest
from apalache.servers.running import eventually
from engines.compiled.storage.post import check, essence, write_post

from riata.core.results import Stop
from riata.engines.common.search import Halted
from riata.engines.compiled.storage import keeper
from riata.engines.compiled.storage.checkpoint import JOURNAL, Checkpoint
from riata.engines.compiled.storage.journal import Journal
from riata.engines.compiled.storage.manifest import MANIFEST, read

STORED = Path(__file__).with_name("stored")
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "saved"


@pytest.fixture
def stop_after(monkeypatch):
    """Makes each run end, as at a limit, after this many slices."""
    step = keeper.Keeper.step

    def stop_after(slices):
        def counted(self, depth, pause_at):
            self.slices = getattr(self, "slices", 0) + 1
            if self.slices > slices and self._is_saving:
                raise Halted(Stop.TIMEOUT)
            step(self, min(depth, self.store.counts().depth + 1), pause_at)

        monkeypatch.setattr(keeper.Keeper, "step", counted)

    return stop_after


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("name", "options", "place"),
    [
        ("plain", {}, None),
        ("plain", {}, "disk"),
        ("plain", {"length": 9}, None),
        ("violation", {"max_errors": 7}, None),
        ("violation", {}, "memory"),
        ("symmetry and view", {}, None),
        ("symmetry", {}, "disk"),
        ("view of the level", {}, None),
        ("hiding view", {}, None),
        ("registers", {}, None),
        ("liveness", {}, None),
        ("lasso", {}, None),
    ],
)
def test_a_search_in_several_runs(name, options, place, write_spec, folder, stop_after, cramp):
    spec = write_post(write_spec, name)
    expected, _ = check(spec, workers=1, **options)
    if place:
        cramp(place)
    stop_after(25 if place == "memory" else 6)
    for runs in count(1):
        result, said = check(spec, checkpoint=folder, workers=1 + runs % 3, **options)
        assert ("Resuming" in said) == (runs > 1)
        if result.stopped is None:
            break
        assert "The same command resumes" in said
    assert runs > 1 and essence(result) == essence(expected)
    assert essence(check(spec, checkpoint=folder, **options)[0]) == essence(expected)


KILLING = """
import os, signal, sys
from riata.cli import group
from riata.engines.compiled import machine
from riata.engines.compiled.storage import keeper

machine._OPTIMISE_AFTER = 1000
left = int(sys.argv[1])

def mortal(call, is_torn=False):
    def called(*arguments, **named):
        global left
        if not (left := left - 1):
            if is_torn:
                arguments[0]._file.seek(arguments[0].end.length)
                arguments[0]._file.write(arguments[1][:99])
            os.kill(os.getpid(), signal.SIGKILL)
        return call(*arguments, **named)
    return called

step = keeper.Keeper.step
keeper.Keeper.step = mortal(lambda it, depth, at: step(it, it.store.counts().depth + 1, at))
keeper.Journal.append = mortal(keeper.Journal.append, is_torn=True)
os.fsync, os.replace = mortal(os.fsync), mortal(os.replace)
sys.exit(group.run(sys.argv[2:]))
"""


@posix
def test_a_search_that_is_killed_even_while_it_saves(write_spec, folder):
    """A level is a step, an append, and the four calls that save: each is the last once."""
    spec = write_post(write_spec, "violation")
    expected, _ = check(spec, checkpoint=folder.with_name("unbroken"))
    flags = ["check", spec, "--checkpoint", folder, "--checkpoint-every", "1e-9"]
    saved = []
    for moment in [2, *Random(18).sample(range(7, 13), 6)]:
        ended = subprocess.run([sys.executable, "-c", KILLING, str(moment), *flags])
        assert ended.returncode == -signal.SIGKILL
        saved.append(read(folder).at.distinct if (folder / MANIFEST).exists() else 0)
    assert saved == sorted(saved) and len(set(saved)) > 4
    assert essence(check(spec, checkpoint=folder)[0]) == essence(expected)


@posix
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "timeout"])
def test_a_signal_or_a_timeout_saves(ending, write_spec, folder, start_riata):
    body = 'Next == x\' = x + 1 /\\ (x = 9 => PrintT("far")) /\\ \\E n \\in 1..x : n = x \\/ x = 0'
    spec = write_spec(f"EXTENDS Naturals, TLC\nVARIABLE x\nInit == x = 1\n{body}")
    if ending == "timeout":
        results = (check(spec, checkpoint=folder, timeout=0.2 * 2**n)[0] for n in range(9))
        distinct = next(result.distinct for result in results if result.distinct)
    else:
        run = start_riata("check", spec, "--checkpoint", folder, "--json")
        eventually(lambda: "far" in run.stderr.readline(), seconds=300)
        run.send_signal(getattr(signal, ending))
        answer = json.loads(run.communicate()[0])
        assert (run.returncode, answer["stopped"]) == (3, "interrupted")
        distinct = answer["distinct"]
    assert read(folder).at.distinct == distinct > 0


@pytest.fixture
def begun(write_spec, folder, stop_after):
    spec = write_post(write_spec, "plain")
    stop_after(6)
    check(spec, checkpoint=folder)
    stop_after(1000)
    return spec


def refused(spec, folder, **options):
    before = contents(folder)
    error = check(spec, checkpoint=folder, **options)[0].error
    assert contents(folder) == before
    return f"{error.code}: {error.message}"


def test_another_model_is_refused_by_name(begun, folder):
    assert refused(begun, folder, length=9).endswith("it differs in --length")
    assert refused(begun, folder, invariants=["Calm"]).endswith("in the invariants")
    assert refused(begun, folder, constants={"N": 3}).endswith("in --const N")
    for file, name in ((begun.with_suffix(".cfg"), "the cfg"), (begun, "Spec.tla")):
        text = file.read_text()
        file.write_text(text.replace("Sound", "Calm") if name == "the cfg" else f"{text}more")
        assert name in refused(begun, folder).partition("it differs in")[2]
        file.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert "Resuming" in check(begun, checkpoint=folder)[1]


def test_other_input_is_refused_and_the_seed_is_kept(write_spec, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORD", "one")
    (tmp_path / "n.json").write_text("3")
    first = 'x = <<IOEnv.WORD, JsonDeserialize("n.json"), RandomElement(1..9999)>>'
    body = f"EXTENDS Naturals, TLC, IOUtils, Json\nVARIABLE x\nInit == {first}\nNext == FALSE"
    spec = write_spec(body)
    first, second = (check(spec, checkpoint=folder)[0] for _ in range(2))
    assert first.verdict == "deadlock" and essence(first) == essence(second)
    assert refused(spec, folder, seed=1).endswith("in --seed")
    monkeypatch.setenv("WORD", "two")
    (tmp_path / "n.json").write_text("4")
    assert refused(spec, folder).endswith("the variable WORD, a file that the spec reads")


def test_a_folder_with_other_files_or_in_use_is_refused(begun, folder):
    other = Checkpoint(folder, read(folder))
    assert refused(begun, folder).startswith("checkpoint-in-use")
    other.close()
    (folder / "notes.txt").write_text("mine")
    assert refused(begun, folder).endswith("such as notes.txt")
    assert check(begun, checkpoint=begun)[0].error.code == "checkpoint-folder"


def test_damage_is_reported_and_nothing_is_changed(begun, folder):
    whole, places = contents(folder), Random(5)
    for name, content in whole.items():
        at = content.index(b'"distinct": ') + 12 if name == MANIFEST else places.randrange(9999)
        flipped = content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]
        for damaged in (flipped, content[: len(content) // 2], b"\xff" * 99, None):
            (folder / name).write_bytes(damaged) if damaged else (folder / name).unlink()
            assert refused(begun, folder).startswith("checkpoint-damaged")
        (folder / name).write_bytes(content)
    (folder / MANIFEST).write_bytes(whole[MANIFEST].replace(b'"version": 1', b'"version": 2'))
    assert "version 2 of the format" in refused(begun, folder)


def test_a_full_disk_leaves_the_last_checkpoint(begun, folder, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    class FillingFile:
        def __init__(self, file):
            self.file, self.seek, self.truncate = file, file.seek, file.truncate

        def write(self, content):
            full(self.file.write(content[:50]))

    def append_to_a_full_disk(journal, *arguments, **named):
        journal._file = FillingFile(journal._file)
        append(journal, *arguments, **named)

    append, saved = Journal.append, read(folder)
    for fault in [(os, "fsync", full), (Journal, "append", append_to_a_full_disk)]:
        with monkeypatch.context() as patch:
            patch.setattr(*fault)
            error = check(begun, checkpoint=folder)[0].error
        assert error.message == f"cannot save a checkpoint in {folder}: No space left on device"
        assert read(folder) == saved
    assert essence(check(begun, checkpoint=folder)[0]) == essence(check(begun)[0])


def test_a_run_that_divides_the_variables_otherwise_can_resume(write_spec, folder, stop_after):
    """The first initial state suggests the division, and here it is not among those saved."""
    body = """
EXTENDS Naturals, TLC
VARIABLES f, s, g
Init == (g = <<>> /\\ s = {} /\\ f = <<1, 1, 1>>) \\/ (g = <<>> /\\ s = {<<0>>} /\\ f = <<0, 0>>)
Next == \\E i \\in 1..2 : /\\ f' = [f EXCEPT ![i] = (@ + 1) % 9]
                        /\\ s' \\in {{}, {<<f[i]>>, <<9>>}}
                        /\\ g' = (0 :> i) @@ (f[i] + 2 :> 0)
Pair == DOMAIN f = 1..2
"""
    spec = write_spec(body, "INIT Init NEXT Next CONSTRAINT Pair")
    stop_after(8)
    assert check(spec, checkpoint=folder)[0].stopped
    stop_after(1000)
    assert essence(check(spec, checkpoint=folder)[0]) == essence(check(spec)[0])


def test_the_stored_checkpoint_of_version_1_opens(folder):
    """These files must never be made again: every later release has to read them."""
    shutil.copytree(STORED / "checkpoint", folder)
    assert (folder / JOURNAL).stat().st_size and read(folder).at.depth > 5
    result, said = check(STORED / "Shapes.tla", checkpoint=folder)
    assert "Resuming" in said and result.verdict == "violation"
    assert essence(result) == essence(check(STORED / "Shapes.tla")[0])
