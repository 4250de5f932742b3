"""Building for other platforms, and the cache of builds."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import riata
from riata import RiataError
from riata.core import cache
from riata.engines.compiled import build, shares
from riata.engines.compiled.storage import native

MODEL = """#include "riata.h"
static V sum(W *w, const V *s, V *n) { volatile V large[9999]; return rt_add(w, s[0], large[0]); }
EXPORT Formula *const riata_formulas[] = {sum, 0};
"""
SPEC = "EXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == x' = (x + 1) % 7"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RIATA_CACHE", str(tmp_path / "a caché [1]"))
    return tmp_path / "a caché [1]"


@pytest.mark.parametrize(
    ("target", "system", "magic"),
    [
        ("aarch64-macos", "darwin", b"\xcf\xfa\xed\xfe"),
        ("x86_64-macos", "darwin", b"\xcf\xfa\xed\xfe"),
        ("x86_64-windows-gnu", "win32", b"MZ"),
        ("aarch64-linux-gnu", "linux", b"\x7fELF"),
    ],
)
def test_the_runtime_and_a_model_cross_compile(target, system, magic, folder, monkeypatch):
    strict = ("-target", target, "-Werror=implicit-function-declaration")
    monkeypatch.setattr(build, "_COMMON", (*(f for f in build._COMMON if f != "-w"), *strict))
    monkeypatch.setattr(build, "_LINK", ("-shared", "-nostdlib", *build._SYSTEM_LIBRARIES[system]))
    monkeypatch.setattr(build, "_load", Path.read_bytes)
    library = build.Builder(native.unit()).model(MODEL, optimised=False)
    assert library.startswith(magic) and b"riata_formulas" in library and b"riata_search" in library


def test_runs_share_a_new_cache_and_mend_a_damaged_one(folder, write_spec, start_riata):
    def check(at_once):
        arguments = ("check", write_spec(SPEC), "--engine", "compiled", "--json")
        for process in [start_riata(*arguments) for _ in range(at_once)]:
            result = json.loads(process.communicate()[0])
            assert (result["result"], result["distinct"]) == ("ok", 7)

    check(at_once=2)
    builds = list(folder.glob("*/*"))
    assert len(builds) >= 3 and all(path.is_file() for path in builds)
    for path in builds:
        content = path.read_bytes()
        path.write_bytes(content[:4096].ljust(len(content), b"\xff"))
    check(at_once=1)


def test_only_the_newest_builds_are_kept(folder, monkeypatch):
    monkeypatch.setattr(cache, "_FILES_KEPT", 2)
    models = cache.Cache("models")
    for key in "abcde":
        with models.scratch() as scratch:
            (scratch / "built.so").write_text(key)
            assert models.keep(key, scratch / "built.so") == models.find(key)
    assert len(list(models.folder.iterdir())) == 3


@pytest.mark.parametrize(
    ("free", "said"), [(0, "No space left on device"), (1 << 40, "the C compiler failed")]
)
def test_a_failed_build_names_its_folder_and_a_full_disk(free, said, folder, monkeypatch):
    monkeypatch.setattr(build, "_COMMON", ("--no-such-flag",))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
    with pytest.raises(RiataError) as raised:
        build.Builder().runtime()
    message = raised.value.diagnostic.message
    assert said in message and str(folder) in message


def test_a_system_compiler_without_headers_does_not_matter(monkeypatch, tmp_path):
    monkeypatch.setenv("CC", str(tmp_path / "missing"))
    unit = "#include <string.h>\nint riata_probe;"
    builder = build.Builder()
    (tmp_path / "unit.c").write_text(unit)
    builder._compile(tmp_path, ["-c", "unit.c", "-o", "unit.o"])
    assert (tmp_path / "unit.o").stat().st_size


@pytest.mark.parametrize("cores", [2, 3, 64])
def test_a_build_that_is_shared_among_cores_has_every_function_once(cores, write_spec, monkeypatch):
    steps = " \\/ ".join(f"(x = {n} /\\ x' = F{n}(x))" for n in range(20))
    parts = [
        f"RECURSIVE F{n}(_)\nF{n}(k) == IF k = 0 THEN 1 ELSE 1 + F{n}(k - 1)" for n in range(20)
    ]
    spec = "\n".join(["EXTENDS Naturals\nVARIABLE x", *parts, f"Init == x = 0\nNext == {steps}"])
    made = []

    def noted(source, _cores):
        made.append(len(files := shares.shares_of(source, cores)))
        return files

    monkeypatch.setattr(shares, "_LEAST_SHARE", 1)
    monkeypatch.setattr(build, "shares_of", noted)
    monkeypatch.setattr(build.Builder, "is_optimised", lambda *_: False)
    monkeypatch.setattr(build, "_QUICK_FLAGS", ("-O0", f"-DFOR_THIS_TEST={cores}"))
    result = riata.check(write_spec(spec), engine="compiled", check_deadlock=False)
    assert (result.verdict, result.distinct, made) == ("ok", 21, [min(cores, 4)])
