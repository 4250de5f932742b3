"""The C runtime's own tests, under gcc's sanitizers."""

import shutil
import subprocess
from pathlib import Path

import pytest
from programs import needed

from riata.engines.compiled.build import RUNTIME

WARNINGS = ["-Wall", "-Wextra", "-Wno-unused-parameter", "-Wno-unused-function", "-Werror"]


@pytest.mark.parametrize(
    ("program", "sanitizers"),
    [
        ("values", "address,undefined"),
        ("search", "address,undefined"),
        ("search", "thread"),
        ("walk", "address,undefined"),
        ("walk", "thread"),
    ],
)
def test_program_passes(program, sanitizers, tmp_path):
    needed("gcc")
    sources = [Path(__file__).with_name(f"{program}.c"), *RUNTIME.glob("*.c")]
    sources += RUNTIME.glob(f"{program}/*.c")
    flags = ["-O1", "-g", f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all", *WARNINGS]
    built = subprocess.run(
        ["gcc", *flags, "-pthread", "-I", RUNTIME, *sources, "-o", tmp_path / program],
        capture_output=True,
        text=True,
    )
    assert built.returncode == 0, built.stderr
    # Older sanitizers cannot start under the address randomisation of newer kernels.
    fixed_addresses = ["setarch", "-R"] if _can_fix_addresses() else []
    ran = subprocess.run([*fixed_addresses, tmp_path / program], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")


def _can_fix_addresses():
    return shutil.which("setarch") and subprocess.run(["setarch", "-R", "true"]).returncode == 0
