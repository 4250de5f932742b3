"""Run the front end alone."""

from __future__ import annotations

import os
from collections.abc import Iterable

from riata.api import arguments
from riata.api.answers import answer
from riata.core.results import Result, Verdict
from riata.core.stack import DeepCall


def parse(spec: str | os.PathLike[str], *, lib: Iterable[str | os.PathLike[str]] = ()) -> Result:
    """Check the syntax, names, arities and levels of a module and of those that it uses.

    Args:
        spec: The module's file.
        lib: Further folders in which to look for modules.

    Returns:
        A result with `Verdict.OK` or `Verdict.ERROR`; after Ctrl-C, `Verdict.UNKNOWN`.

    Raises:
        ValueError: If an argument is not as described here.
    """
    spec_path, folders = arguments.spec(spec), arguments.folders(lib)

    def work() -> Result:
        from riata.frontend import elaborate

        warnings = DeepCall(lambda: elaborate.parse(spec_path, lib=folders)).result()
        return Result(Verdict.OK, warnings=warnings)

    return answer(work)
