"""The tutorial does what it says, and every link of the docs leads somewhere."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from riata.cli.group import riata

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_the_tutorial_prints_what_it_shows(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    spec, printed, shown = tmp_path / "Payment.tla", "", 0
    for language, text in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        if language == "sh":
            script = f'riata() {{ "$0" -m riata "$@"; }}\n{text}'
            command = ["sh", "-c", script, sys.executable]
            printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
        elif language == "diff":
            old, new = (line[1:] for line in text.splitlines())
            spec.write_text(spec.read_text().replace(old, new))
        else:
            for excerpt in text.split("...\n"):
                assert excerpt.rstrip() in printed
                shown += 1
    assert shown == 7


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", ["tour", "architecture", "development"])
def test_the_paths_in_a_page_about_the_code_exist(page):
    text = BLOCK.sub("", (ROOT / "docs" / f"{page}.md").read_text())
    paths = set(re.findall(r"`(\w+/[\w/.]+)`", text))
    missing = [
        p for p in paths if not (ROOT / p).exists() and not (ROOT / "src/riata" / p).exists()
    ]
    assert paths and not missing


def test_the_page_of_commands_has_every_command():
    page = (ROOT / "docs/commands.md").read_text()
    assert [name for name in riata.list_commands(None) if f"| `riata {name}" not in page] == []


@pytest.mark.parametrize("name", riata.list_commands(None))
def test_every_option_is_in_the_manual(name):
    manual = "".join(page.read_text() for page in PAGES[2:])
    shown = [p for p in riata.get_command(None, name).params if not getattr(p, "hidden", True)]
    assert [p.opts for p in shown if not any(option in manual for option in p.opts)] == []


@pytest.mark.parametrize(
    ("page", "command"),
    [
        ("README.md", "check examples/Lease.tla"),
        ("docs/commands.md", "check examples/Lease.tla"),
        ("docs/commands.md", "actions examples/Lease.tla"),
        ("docs/causes.md", "check examples/Lease.tla"),
        ("docs/liveness.md", "check examples/Courier.tla --config examples/CourierWeak.cfg"),
    ],
)
def test_a_command_prints_what_a_page_shows(page, command, run, monkeypatch):
    after = (ROOT / page).read_text().partition(f"riata {command}")[2]
    shown = re.search(r"^```text\n(.*?)^```", after, re.MULTILINE | re.DOTALL)[1]
    monkeypatch.chdir(ROOT)
    printed = run(*command.split()).out
    assert [part for part in shown.split("...\n") if part.rstrip() not in printed] == []
