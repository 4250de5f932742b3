"""The structures and enumerations that Python declares for `ctypes` are those of the C headers."""

import subprocess
from ctypes import Structure, sizeof
from enum import IntEnum

import pytest
from programs import needed

from riata.engines.compiled import native
from riata.engines.compiled.build import RUNTIME
from riata.engines.compiled.storage import native as archiving
from riata.engines.simulation import native as walking


def claims(module):
    """C expressions that hold if the module agrees with the headers."""
    for name, declared in vars(module).items():
        if not isinstance(declared, type) or declared.__module__ != module.__name__:
            continue
        if issubclass(declared, Structure):
            yield f"sizeof({name}) == {sizeof(declared)}"
            for field, kind in declared._fields_:
                yield f"offsetof({name}, {field}) == {getattr(declared, field).offset}"
                yield f"sizeof((({name} *)0)->{field}) == {sizeof(kind)}"
        elif issubclass(declared, IntEnum):
            yield from (f"{member.name} == {member.value}" for member in declared)


def step_claims():
    for name in ("choice", "draws", "verdict", "state"):
        yield f"offsetof(Step, {name}) == 4 * {getattr(walking, name.upper())}"


@pytest.mark.parametrize(
    ("header", "claimed"),
    [
        ('#include "run.h"', [*claims(native), *(f"{g.name} == {g.value}" for g in native.Group)]),
        ('#include "walk/walk.h"', [*claims(walking), *step_claims()]),
        (archiving.unit(), [*claims(archiving), f"FILES == {archiving.FILES}"]),
    ],
    ids=["search", "simulation", "archive"],
)
def test_python_agrees_with_the_header(header, claimed):
    needed("gcc")
    assert len(claimed) > 20
    lines = ["#include <stddef.h>", header]
    lines += [f'_Static_assert({claim}, "{claim}");' for claim in claimed]
    command = ["gcc", "-fsyntax-only", "-I", RUNTIME, "-x", "c", "-"]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
