"""Quint itself, which writes the IR that these tests read."""

import subprocess
from functools import cache
from pathlib import Path

import pytest
from programs import needed

SPECS = Path(__file__).parent / "specs"


@pytest.fixture(scope="session")
def quint(tmp_path_factory):
    """Runs a command on one of the specs."""
    program = needed("quint")
    folder = tmp_path_factory.mktemp("quint")

    def run(command, spec, *flags):
        arguments = [program, command, SPECS / f"{spec}.qnt", *map(str, flags)]
        # Quint exits without waiting for a pipe to take all of its output.
        with (folder / "output").open("w+", encoding="utf-8") as output:
            streams = {"stdout": output, "stderr": subprocess.PIPE, "text": True}
            done = subprocess.run(arguments, cwd=folder, timeout=300, **streams)
            output.seek(0)
            done.stdout = output.read()
        return done

    return run


@pytest.fixture(scope="session")
def compiled(quint, tmp_path_factory):
    """The path of what `quint compile` prints."""

    @cache
    def compile(spec, *flags):
        done = quint("compile", spec, *flags)
        assert done.returncode == 0, done.stderr
        path = tmp_path_factory.mktemp("compiled") / f"{spec}.json"
        path.write_text(done.stdout, encoding="utf-8")
        return path

    return compile
