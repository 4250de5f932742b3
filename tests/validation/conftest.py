import pytest

from riata.runtime import Spec


@pytest.fixture(scope="session")
def lock_file(repository):
    return repository / "examples" / "lock" / "Lock.tla"


@pytest.fixture(scope="session")
def lock(lock_file):
    return Spec(lock_file)


@pytest.fixture
def spec_of(write_spec):
    """A `Spec` from the body of a module that extends the usual ones."""

    def make(body, config="INIT Init\nNEXT Next", **options):
        text = f"EXTENDS Integers, Sequences, FiniteSets, TLC\n{body}"
        return Spec(write_spec(text, config), **options)

    return make


@pytest.fixture(scope="session")
def event():
    return lambda action=None, *args, **state: {"action": action, "args": args, "state": state}
