"""Compile C with the `ziglang` wheel, and cache each result by a hash of all that made it.

The runtime is built once, and linked into each model.
"""

from __future__ import annotations

import errno
import os
import sys
import sysconfig
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from ctypes import CDLL
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import ziglang

from riata.core.cache import Cache, key_of
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.stack import DeepCall
from riata.engines.common.job import cores
from riata.engines.compiled.shares import shares_of
from riata.semantics.evaluate import Cancelled

if TYPE_CHECKING:
    import subprocess

_T = TypeVar("_T")

RUNTIME = Path(__file__).parent / "csrc"

_ZIG = Path(ziglang.__file__).parent / ("zig.exe" if sys.platform == "win32" else "zig")
# Told no target, Zig asks the system's compiler for headers. Told one, it uses its own.
_SYSTEM = sysconfig.get_config_var("MULTIARCH") if sys.platform == "linux" else None
_TARGET = ("-target", _SYSTEM.replace("i386", "x86")) if _SYSTEM else ()
_COMMON = ("-g0", "-fPIC", "-fvisibility=hidden", "-fno-sanitize=all", "-mcpu=baseline", "-w")
_CHEAP = ("-fno-stack-protector", "-fno-asynchronous-unwind-tables", "-fbracket-depth=100000")
# Zig would take seconds to build a C library of its own. The process already has one.
_SYSTEM_LIBRARIES = {
    "linux": (),
    "darwin": ("-undefined", "dynamic_lookup"),
    "win32": ("-lkernel32", "-lucrtbase"),
}
_LINK = ("-shared", "-nostdlib", *_SYSTEM_LIBRARIES.get(sys.platform, ()))
_LIBRARY_SUFFIX = ".dll" if sys.platform == "win32" else ".so"
_RUNTIME_FLAGS = ("-O2", "-fomit-frame-pointer")
_QUICK_FLAGS = ("-O0", "-fomit-frame-pointer")  # That alone makes such code a fifth faster.
_OPTIMISED_FLAGS = ("-O2", "-Xclang", "-O1", "-fomit-frame-pointer")  # Zig raises a plain -O1.
_LEAST_ROOM = 16 << 20
_APART_FROM_THE_SEARCH = (
    *("assign", "bags", "clashes", "columns", "compare", "components", "enabled", "functions"),
    *("images", "integers", "intern", "permuting", "readings", "releasing", "run", "selections"),
    *("sets", "survey", "symbolic", "symmetry", "text", "walk"),
)
"""About half of the runtime: the values, simulation, and what runs seldom or once for a block."""


def _sources() -> dict[str, str]:
    """The text of each file of the runtime, by its path. Every run reads them, for their hash."""
    walk = os.walk(RUNTIME)
    paths = sorted(os.path.join(folder, name) for folder, _, names in walk for name in names)
    texts = {}
    for path in paths:
        if path.endswith((".c", ".h")):
            with open(path, "rb", buffering=0) as file:
                texts[path] = file.read().decode()
    return texts


def _failure(message: str, advice: str, notes: Sequence[str] = ()) -> RiataError:
    return RiataError(Diagnostic("build", message, None, tuple(notes), advice, Stage.INTERNAL))


def _load(library: Path) -> CDLL:
    try:
        return CDLL(str(library))
    except OSError as error:
        advice = "delete that folder, or set RIATA_CACHE to one from which programs may run"
        raise _failure(f"cannot load a build from {library.parent}", advice, [str(error)]) from None


def _stop(compiler: subprocess.Popen[str]) -> None:
    """With its children."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            for child in psutil.Process(compiler.pid).children(recursive=True):
                child.kill()
        compiler.kill()
    else:
        import signal

        with suppress(ProcessLookupError):
            os.killpg(compiler.pid, signal.SIGKILL)


def _together(works: Sequence[Callable[[], _T]]) -> list[_T]:
    """All have ended before the failure of any is raised."""
    others = [DeepCall(work) for work in works[1:]]
    try:
        own = works[0]()
    finally:
        for other in others:
            other.wait(threading.TIMEOUT_MAX)
    return [own, *(other.result() for other in others)]


class Builder:
    """`cancel` may be called from any thread."""

    def __init__(self, addition: str = "") -> None:
        """`addition` is C that few runs need. It is built as one more unit of the runtime."""
        self._addition = addition
        self._runtimes, self._models = Cache("runtime"), Cache("models")
        self._sources = _sources()
        compiler = f"{sysconfig.get_platform()} {_ZIG.stat().st_size}"
        flags = (*_TARGET, *_COMMON, *_CHEAP, *_RUNTIME_FLAGS)
        self._version = key_of(compiler, *flags, *self._sources.values())
        self._compilers: list[subprocess.Popen[str]] = []
        self._cancelled = False
        self.is_building_runtime = False
        """That takes seconds, but only once on a machine."""
        self._lock = threading.Lock()

    def _runtime_objects(self) -> list[Path]:
        """Its units, built side by side. Small functions are inlined across the files of each."""

        def built(unit: str) -> Path:
            key = key_of(self._version, unit)
            if found := self._runtimes.find(key):
                return found
            self.is_building_runtime = True
            return self._make(self._runtimes, key, [unit], ("-c", *_RUNTIME_FLAGS))

        units = ["", ""]
        for name in (Path(file).relative_to(RUNTIME) for file in self._sources if file[-1] == "c"):
            is_apart = name.parts[0].removesuffix(".c") in _APART_FROM_THE_SEARCH
            units[is_apart] += f'#include "{name.as_posix()}"\n'
        try:
            return _together([partial(built, unit) for unit in (*units, self._addition) if unit])
        finally:
            self.is_building_runtime = False

    def _key(self, *parts: str) -> str:
        """Of a library."""
        return key_of(self._version, "linked", self._addition, *parts)

    def _library(self, cache: Cache, key: str, sources: list[str], *flags: str) -> CDLL:
        if built := cache.find(key):
            return _load(built)
        objects = map(str, self._runtime_objects())
        return _load(self._make(cache, key, sources, flags, *_LINK, *objects))

    def runtime(self) -> CDLL:
        return self._library(self._runtimes, self._key(), [""])

    def is_optimised(self, source: str) -> bool:
        return self._models.find(self._key(*_OPTIMISED_FLAGS, source)) is not None

    def model(self, source: str, optimised: bool) -> CDLL:
        flags = _OPTIMISED_FLAGS if optimised else _QUICK_FLAGS
        sources = [source] if optimised else shares_of(source, cores())
        return self._library(self._models, self._key(*flags, source), sources, *flags)

    @property
    def is_running(self) -> bool:
        return any(compiler.poll() is None for compiler in self._compilers)

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            for compiler in self._compilers:
                if compiler.returncode is None:
                    _stop(compiler)

    def _make(
        self, cache: Cache, key: str, sources: list[str], flags: Sequence[str], *linking: str
    ) -> Path:
        output = "built.o" if "-c" in flags else f"built{_LIBRARY_SUFFIX}"
        try:
            with cache.scratch() as scratch:
                files = [f"unit{number}.c" for number in range(len(sources))]
                for file, source in zip(files, sources, strict=True):
                    (scratch / file).write_text(source, encoding="utf-8")
                if len(files) > 1:  # Zig would compile one after the other.
                    each = [[*flags, "-c", file, "-o", f"{file}.o"] for file in files]
                    _together([partial(self._compile, scratch, arguments) for arguments in each])
                    files = [f"{file}.o" for file in files]
                self._compile(scratch, [*flags, *linking, *files, "-o", output])
                return cache.keep(key, scratch / output)
        except OSError as error:
            message = f"cannot build in {cache.folder}: {error.strerror}"
            raise _failure(message, "set RIATA_CACHE to a folder that you can write to") from None

    def _compile(self, scratch: Path, arguments: list[str]) -> None:
        import shutil
        import subprocess

        command = [str(_ZIG), "cc", *_TARGET, *_COMMON, *_CHEAP, "-I", str(RUNTIME), *arguments]
        caches = {"ZIG_GLOBAL_CACHE_DIR": str(scratch), "ZIG_LOCAL_CACHE_DIR": str(scratch)}
        with self._lock:
            if self._cancelled:
                raise Cancelled
            # In a process group of its own, so that its children can be stopped with it.
            process = subprocess.Popen(
                command,
                cwd=scratch,
                env=os.environ | caches,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                process_group=0,
            )
            self._compilers.append(process)
        output, _ = process.communicate()
        if self._cancelled:
            raise Cancelled
        if process.returncode:
            if shutil.disk_usage(scratch).free < _LEAST_ROOM:  # Zig then aborts without a word.
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            notes = [line[:200] for line in output.splitlines() if "error" in line][:3]
            advice = "use --engine interpreted; unless a quota or ulimit stopped it, report this"
            raise _failure(f"the C compiler failed in {scratch.parent}", advice, notes)
