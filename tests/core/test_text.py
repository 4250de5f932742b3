"""Text is escaped, cut and counted in one way everywhere."""

import pytest

from riata.core.text import clipped, columns, duration, percent, printable, rough_duration, short


@pytest.mark.parametrize(
    ("say", "number", "text"),
    [
        (percent, 0.00002, "0.002%"),
        (percent, 1e-9, "under 0.0001%"),
        (percent, 0.5, "50%"),
        (rough_duration, 0.0123, "0.012 s"),
        (rough_duration, 59.7, "1 min"),
        (rough_duration, 3725, "1 h 2 min"),
        (duration, 2.345678, "2.35 s"),
        (duration, 75, "1 min 15 s"),
        (short, 999_900, "1M"),
        (short, 12_880, "12.9k"),
    ],
)
def test_figures(say, number, text):
    assert say(number) == text


def test_what_cannot_be_shown_is_escaped():
    assert printable("a\x1b[2J\n\u202e\uffffé") == r"a\x1b[2J\n\u202e\uffffé"
    assert printable("é", "ascii") == r"\xe9"


@pytest.mark.parametrize(
    ("text", "width", "kept"),
    [
        ("abcdef", 6, "abcdef"),
        ("abcdefg", 6, "abc..."),
        ("界界界界", 6, "界..."),
        ("abc", 2, "..."),
    ],
)
def test_text_is_cut_to_columns(text, width, kept):
    assert clipped(text, width, measure=columns) == kept
