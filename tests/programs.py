"""Outside programs that tests run."""

import os
import shutil

import pytest


def needed(*names):
    """The path of the first one on PATH. Without any the test is skipped, or fails in CI."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"no {names[0]} on PATH")
    return path
