import pytest

from riata.api import checking
from riata.engines.compiled import engine, explorer, machine
from riata.engines.compiled.storage import archive, batches


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    """These tests need neither an optimised build nor an explanation."""
    monkeypatch.setattr(machine, "_OPTIMISE_AFTER", 1000)
    monkeypatch.setattr(checking, "explained", lambda model, result, *_: result)


@pytest.fixture
def cramp(monkeypatch):
    """Makes even a small search go to the archive, in memory or on disk, in many slices."""

    def cramp(place, held=300_000):
        opened = engine.CompiledSearch.__init__

        def open_cramped(search, *arguments):
            opened(search, *arguments)
            search._explorer.level.most_held = held

        monkeypatch.setattr(engine.CompiledSearch, "__init__", open_cramped)
        monkeypatch.setattr(explorer, "_LEAST_WIDTH", 0)
        monkeypatch.setattr(archive, "_LEAST_HELD", held if place == "memory" else 1 << 60)
        monkeypatch.setattr(archive, "_FILTER_SHARE", 1 << 20)
        monkeypatch.setattr(batches, "BATCH_STATES", 500)

    return cramp
