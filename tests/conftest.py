"""What the whole test run shares."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from programs import SUITES, lacking, needed

from riata.cli import group


def pytest_configure(config):
    """Build into one fresh cache: the runtime is compiled once, and the user's cache is spared.

    `RIATA_TEST_CACHE` names a cache to keep from one run to the next.
    """
    # A shell's background job ignores Ctrl-C, and so would the processes that tests send it to.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(config, "workerinput"):
        return  # An xdist worker inherits the environment of the process that started it.
    fresh = tempfile.mkdtemp(prefix="riata-cache-")
    environment = pytest.MonkeyPatch()
    environment.setenv("RIATA_CACHE", os.environ.get("RIATA_TEST_CACHE", fresh))
    config.add_cleanup(environment.undo)
    config.add_cleanup(lambda: shutil.rmtree(fresh, ignore_errors=True))


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parent.parent


@pytest.fixture
def suites():
    """The folder of the conformance suites. Without it the test is skipped, or fails in CI."""
    if not SUITES.is_dir():
        lacking("../shared/conformance is not there")
    return SUITES


@pytest.fixture
def write_spec(tmp_path):
    """Writes a module and its cfg into the test's folder, and gives the module's path."""

    def write(body, config="INIT Init\nNEXT Next", name="Spec"):
        path = tmp_path / f"{name}.tla"
        path.write_text(f"---- MODULE {name} ----\n{body}\n====\n", encoding="utf-8")
        if config is not None:
            path.with_suffix(".cfg").write_text(config + "\n", encoding="utf-8")
        return path

    return write


class Ended(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.splitlines()

    @property
    def document(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command line in this process, in the test's folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return lambda *words: Ended(group.run(list(map(str, words))), *capsys.readouterr())


@pytest.fixture
def start_riata(tmp_path):
    """Starts the command as a process of its own, in the test's folder."""
    started = []

    def start(*arguments, env=None, **streams):
        plain = {k: v for k, v in os.environ.items() if k not in ("FORCE_COLOR", "NO_COLOR")}
        process = subprocess.Popen(
            [sys.executable, "-m", "riata", *map(str, arguments)],
            cwd=tmp_path,
            env=plain | (env or {}),
            encoding="utf-8",
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium, headless. Playwright only drives it."""
    path = needed("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        flags += ["--disable-component-update", "--disable-sync", "--no-first-run"]
        with playwright.chromium.launch(executable_path=path, args=flags) as launched:
            yield launched


@pytest.fixture
def page(browser):
    """A fresh tab. An error in a script, or a request to the network, fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 800}, offline=True) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
        yield tab
    assert not faults
