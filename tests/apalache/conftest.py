"""Runs the command line away from the user's own settings for Apalache."""

import pytest

from riata.cli.apalache.flags import ENVIRONMENT


@pytest.fixture
def cli(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for variable in ENVIRONMENT.values():
        monkeypatch.delenv(variable, raising=False)
    return run


@pytest.fixture
def apalache(cli):
    """Its files are then in the folder `run`."""
    return lambda command, *rest: cli("apalache", command, "--run-dir=run", *rest)
