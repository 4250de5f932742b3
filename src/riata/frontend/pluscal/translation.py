"""Run the passes of the translator on the algorithm of a module."""

from __future__ import annotations

import re
from functools import cached_property

from riata.core.diagnostics import Span
from riata.core.translated import Translated
from riata.frontend.pluscal import checksums
from riata.frontend.pluscal.control import make_actions
from riata.frontend.pluscal.definitions import write
from riata.frontend.pluscal.labels import settle_labels
from riata.frontend.pluscal.macros import expand_macros
from riata.frontend.pluscal.naming import make_names_distinct
from riata.frontend.pluscal.options import read_options
from riata.frontend.pluscal.parser import parse
from riata.frontend.pluscal.places import Places
from riata.frontend.syntax import read_module, tree

_HEADER, _FOOTER = "\n---- MODULE Translation ----\n", "====\n"
_STAMP = "\\* Checksum of the algorithm's text and options: "
_STAMPED = re.compile(re.escape(_STAMP) + r"(\w+)")
_COMMAND = "\\* Options from the translator's command line: "
_COMMANDED = re.compile(re.escape(_COMMAND) + "(.*)")


class Translation:
    def __init__(self, places: Places, command: str | None = None) -> None:
        """`command` has further options. By default they are those that the old text records."""
        if command is None:
            recorded = _COMMANDED.search(places.translation.text) if places.translation else None
            command = recorded[1] if recorded else ""
        self._places, self._command = places, command
        self.options = options = read_options(places.heading.source, command)
        if places.translation and f"{options.label_root}1" in places.translation.text:
            # The reference translator can be told to add labels on its command line.
            options = options._replace(adds_labels=True)
        self._algorithm = parse(places.algorithm, "--fair" in places.heading.text, options)
        expand_macros(self._algorithm)
        settle_labels(self._algorithm, options)
        remarks = make_names_distinct(self._algorithm)
        make_actions(self._algorithm)
        self._page = write(self._algorithm, options, remarks)
        self.text = self._page.text

    @cached_property
    def units(self) -> tuple[tree.Unit, ...]:
        """Their spans have the text of the translation, and the lines of the algorithm."""
        file, page = self._places.heading.source, self._page
        before = file.text + _HEADER
        text = before + self.text + _FOOTER
        source = Translated(file.path, text, False, len(before), page.starts, page.places)
        return read_module(source, len(file.text)).units

    @property
    def stamped_text(self) -> str:
        command = f"{_COMMAND}{self._command}\n" if self._command else ""
        return f"{_STAMP}{self._stamp}\n{command}{self.text}"

    @property
    def has_processes(self) -> bool:
        return bool(self._algorithm.processes)

    @cached_property
    def checksum(self) -> str:
        return checksums.of_algorithm(self._algorithm, self.options)

    @cached_property
    def _stamp(self) -> str:
        """Unlike `checksum`, this covers a fair algorithm and the options too."""
        algorithm = self._algorithm
        tree = checksums.of_tree(algorithm, self.options)
        return checksums.of_text(f"{tree} {algorithm.is_fair} {self.options}")

    def may_lack_options(self, old: Span) -> bool:
        """Whether `old` may owe something to the reference translator's command line."""
        return _STAMP not in old.text

    def algorithm_has_changed(self, old: Span, checksum: str | None) -> bool | None:
        """Since `old` was written. `None` if that cannot be told."""
        if stamp := _STAMPED.search(old.text):
            return stamp[1] != self._stamp
        if checksum is None:
            return None
        if self._algorithm.is_fair:
            return None if checksum == self.checksum else True
        older = checksums.of_tree(self._algorithm, self.options, with_columns=False)
        return checksum not in (self.checksum, older)
