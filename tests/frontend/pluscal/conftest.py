import pytest

import riata


@pytest.fixture
def algorithm(write_spec):
    """Writes a module whose algorithm starts on line 3, and gives its path."""

    def write(text, after="", config="SPECIFICATION Spec"):
        return write_spec(f"EXTENDS Integers, Sequences, TLC\n(* {text}\n*)\n{after}", config)

    return write


@pytest.fixture
def check():
    return lambda spec, **options: riata.check(spec, engine="interpreted", workers=1, **options)
