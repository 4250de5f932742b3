"""Check each spec with its C built by gcc, under the sanitizers. The first argument is a folder."""

import os
import subprocess
import sys
from ctypes import CDLL
from itertools import count
from pathlib import Path

import riata
from riata.engines.compiled import build

del os.environ["LD_PRELOAD"]  # It is not for the compiler.
folder, numbers = Path(sys.argv[1]), count()
FLAGS = ["-shared", "-fPIC", "-w", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
FLAGS += ["-Wl,-Bsymbolic"]  # Or the C library's function of the same name would be called.


def built(source, *inputs):
    path = folder / f"built{next(numbers)}.so"
    command = ["gcc", *FLAGS, "-I", build.RUNTIME, "-o", path, *inputs, "-x", "c", "-"]
    subprocess.run(command, input=source, text=True, check=True)
    return path


runtime = built("", *build.RUNTIME.glob("*.c"))
build.Builder.runtime = lambda self: CDLL(str(runtime))
build.Builder.model = lambda self, source, optimised: CDLL(
    str(built(source, "-Wl,--no-as-needed", runtime))
)
build.Builder.is_optimised = lambda self, source: True

for spec in sys.argv[2:]:
    result = riata.check(spec, engine="compiled", length=3)
    print(result.verdict, result.distinct)
