"""Runs the command line in this process, in the test's folder."""

from typing import NamedTuple

import pytest

from riata.cli.apalache.flags import ENVIRONMENT
from riata.cli.group import run


class Ended(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.splitlines()


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for variable in (*ENVIRONMENT.values(), "FORCE_COLOR"):
        monkeypatch.delenv(variable, raising=False)

    def cli(*arguments):
        return Ended(run(list(map(str, arguments))), *capsys.readouterr())

    return cli


@pytest.fixture
def apalache(cli):
    """Its files are then in the folder `run`."""
    return lambda command, *rest: cli("apalache", command, "--run-dir=run", *rest)
