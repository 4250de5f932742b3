"""The hint for a missing extra is a command that pip can carry out."""

import shlex
import sys

import pytest
from packaging.requirements import Requirement

from riata.core.extras import install_command


@pytest.mark.parametrize(("extra", "library"), [("ray", "ray"), ("server", "grpcio")])
def test_the_command_names_the_libraries_and_not_riata(extra, library):
    words = shlex.split(install_command(extra))
    assert words[:4] == [sys.executable, "-m", "pip", "install"]
    names = {Requirement(word).name for word in words[4:]}
    assert library in names and not names & {"riata", "pytest", "click"}
