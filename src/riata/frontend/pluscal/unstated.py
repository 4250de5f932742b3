"""Work out the options that the reference translator was given on its command line.

It does not record them, so a translation made with `pcal -wf` differs from what the file says.
"""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from riata.core.diagnostics import RiataError, Span
from riata.frontend.pluscal.comparison import agrees
from riata.frontend.pluscal.places import Places
from riata.frontend.pluscal.translation import Translation

_FIRST_ADDED_LABEL = re.compile(r'\bpc(?:\[\w+\])? = "([A-Za-z]\w*)1"')


class Unstated(NamedTuple):
    fairness: str
    """An option such as `-wf`, or nothing."""
    others: str
    translation: Translation
    """Made with both."""


def unstated_options(places: Places, old: Span) -> Unstated | None:
    """The options with which the algorithm, as it is now, gives `old` and its checksum."""
    written = set(re.findall(r"\w+", places.algorithm.text))
    roots = [root for root in _FIRST_ADDED_LABEL.findall(old.text) if f"{root}1" not in written]
    others = f"-label -labelRoot {roots[0]}" if roots else ""
    if "Terminating" not in old.text and "Termination" in old.text:
        others += " -noDoneDisjunct"
    for fairness in ("", "-wf", "-sf", "-wfNext") if "F_vars" in old.text else ("", "-nof"):
        with suppress(RiataError):  # The file's own options may exclude these.
            new = Translation(places, f"{fairness} {others}")
            if not new.algorithm_has_changed(old, places.checksums[0]) and agrees(old, new.units):
                return Unstated(fairness, others, new)
    return None
