import pytest

from riata.cli import group


@pytest.fixture
def show(page, tmp_path):
    """Opens the report of a command line, or of `explain` on a text."""

    def open_report(*words, text=None):
        if text is not None:
            (tmp_path / "trace.txt").write_text(text, encoding="utf-8")
            words = ("explain", tmp_path / "trace.txt")
        group.run([*map(str, words), "--report", str(tmp_path / "report.html")])
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return open_report
