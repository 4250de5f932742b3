"""The tutorial does what it says, and every link of the docs leads somewhere."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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
    assert shown == 5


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
