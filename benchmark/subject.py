"""The Riata that is measured, and where its inputs lie."""

from __future__ import annotations

import compileall
import sys
from pathlib import Path

import riata

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT.parent / "shared" / "conformance" / "examples"
MODELS = EXAMPLES / "models.json"
RIATA = (sys.executable, "-m", "riata")


def compile_source() -> None:
    """Write Python's byte code. pip does this on installing, but not for an editable install."""
    compileall.compile_dir(Path(riata.__file__).parent, quiet=1)
