"""Text for people to read: escaped, cut to a width, and with numbers as a person says them."""

from __future__ import annotations

import re
from collections.abc import Callable

ELLIPSIS = "..."
# Controls, the separators that end a line, the marks that reorder text, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str, encoding: str = "utf-8") -> str:
    """One line of text, with an escape for each character that cannot be shown."""
    text = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def columns(text: str) -> int:
    """How many columns of a terminal a printable text takes."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def clipped(
    text: str, width: int, mark: str = ELLIPSIS, measure: Callable[[str], int] = len
) -> str:
    """The text if it fits the width, or else as much of it as fits with the mark after it."""
    if measure(text) <= width:
        return text
    room = max(width - measure(mark), 0)
    text = text[:room]
    while measure(text) > room:
        text = text[:-1]
    return (text.rstrip() if mark.startswith(" ") else text) + mark


def count(number: int, noun: str) -> str:
    return f"{number:,} {plural(number, noun)}"


def plural(number: int, noun: str) -> str:
    return noun if number == 1 else f"{noun}s"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < 10 else rough_duration(seconds)


def rough_duration(seconds: float) -> str:
    """To two digits, for a time that is read off a plot."""
    if seconds < 59.5:
        return f"{round(seconds, 3):.2g} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    return f"{minutes // 60} h {minutes % 60} min"


def size(octets: int) -> str:
    """In the units of `--memory`."""
    return f"{octets / 2**30:.1f}G" if octets >= 2**30 else f"{octets / 2**20:.0f}M"


def percent(part: float) -> str:
    """To two digits, so that a rare action does not read as 0%."""
    if 0 < part < 1e-6:
        return "under 0.0001%"
    return f"{part * 100:.0f}%" if part >= 0.0995 else f"{part * 100:.2g}%"


def short(number: float) -> str:
    """To three digits: 0.25, 12.9k, 30.3M."""
    rounded = float(f"{number:.3g}")
    for unit, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if rounded >= unit:
            return f"{rounded / unit:g}{suffix}"
    return f"{rounded:g}"
