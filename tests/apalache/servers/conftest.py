import pytest
from apalache.servers.running import started


@pytest.fixture(scope="session")
def server():
    with started() as running:
        yield running
