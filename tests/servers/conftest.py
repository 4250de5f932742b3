import pytest
from servers.running import started


@pytest.fixture(scope="session")
def server():
    with started() as running:
        yield running
