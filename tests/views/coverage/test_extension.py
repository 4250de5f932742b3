"""The VS Code extension's own tests, which need Node.js and no editor."""

import json
import os
import subprocess
import sysconfig

import pytest
from programs import needed

import riata


@pytest.fixture
def extension(repository):
    return repository / "editors" / "vscode"


def test_the_extension(extension):
    needed("npm")
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        ["npm", "test", "--no-update-notifier"],
        cwd=extension,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_has_the_version_of_the_program(extension):
    assert json.loads((extension / "package.json").read_text())["version"] == riata.__version__
