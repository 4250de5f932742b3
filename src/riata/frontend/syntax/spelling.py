"""Suggest the name that a misspelt one was meant to be."""

from __future__ import annotations

from collections.abc import Iterable


def did_you_mean(word: str, candidates: Iterable[str], likeness: float = 0.7) -> str | None:
    from difflib import get_close_matches  # Only a failing run pays for this import.

    by_case = {name.casefold(): name for name in candidates}
    close = get_close_matches(word.casefold(), by_case, n=1, cutoff=likeness)
    return f"did you mean `{by_case[close[0]]}`?" if close else None
