"""How wide text is, and how to make it fit.

The widths are Helvetica's, which every PDF reader has and Arial shares.
"""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass

from riata.core.text import printable

_BY_WIDTH = {
    191: "'",
    222: "ijl",
    260: "|",
    278: " !,./:;I[\\]ft",
    333: "()-`r",
    334: "{}",
    355: '"',
    389: "*",
    469: "^",
    500: "Jcksvxyz",
    556: "#$0123456789?L_abdeghnopqu",
    584: "+<=>~",
    611: "FTZ",
    667: "&ABEKPSVXY",
    722: "CDHNRUw",
    778: "GOQ",
    833: "Mm",
    889: "%",
    944: "W",
    1000: "…",
    1015: "@",
}
_WIDTHS = {letter: width for width, letters in _BY_WIDTH.items() for letter in letters}
_BOLD = 1.08


@dataclass(frozen=True)
class Lettering:
    encoding: str = "utf-8"
    """A character outside it is shown as an escape."""

    def printable(self, text: str) -> str:
        return printable(text, self.encoding)

    def fit(self, text: str, room: float, size: float, bold: bool = False) -> tuple[str, float]:
        """The text, shortened if need be, and its width."""
        scale = size / 1000 * (_BOLD if bold else 1)
        text = self.printable(text)
        used, kept, kept_width = 0.0, 0, 0.0
        for count, letter in enumerate(text):
            if used + _WIDTHS["…"] * scale <= room:
                kept, kept_width = count, used
            used += (_WIDTHS.get(letter) or _other_width(letter)) * scale
            if used > room:
                return text[:kept] + "…", kept_width + _WIDTHS["…"] * scale
        return text, used

    def wrap(self, text: str, room: float, size: float) -> list[str]:
        lines: list[str] = []
        for word in text.split(" "):
            if lines and self.fit(longer := f"{lines[-1]} {word}", 2 * room, size)[1] <= room:
                lines[-1] = longer
            else:
                lines.append(word)
        return lines


def _other_width(letter: str) -> int:
    if unicodedata.combining(letter):
        return 0
    return 1000 if unicodedata.east_asian_width(letter) in "WF" else 620
