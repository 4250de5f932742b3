"""Outside programs and suites that tests need."""

import os
import shutil
from pathlib import Path

import pytest

SUITES = Path(__file__).resolve().parents[2] / "shared" / "conformance"


def lacking(what):
    """Skip the test, or fail it in CI."""
    (pytest.fail if "CI" in os.environ else pytest.skip)(what)


def needed(*names):
    """The path of the first one on PATH. Without any the test is skipped, or fails in CI."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        lacking(f"no {names[0]} on PATH")
    return path
