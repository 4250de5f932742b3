"""C that is one file, but that several compilers can share out, to use several cores.

Each compiler is told how many `SHARES` there are, and which `SHARE` is its own. Told neither, it
takes all the functions and keeps them `static`, as an optimiser likes them.
"""

from __future__ import annotations

from collections.abc import Sequence

_BLOCKS = 12
_MOST_SHARES = 4
_LEAST_SHARE = 15_000
"""Characters of C. Fewer take less time to compile than the compiler takes to start."""
_HEADING = "#ifdef SHARES\n#define LOCAL\n#else\n#define LOCAL static\n#endif"


def divisible(prototypes: Sequence[str], functions: Sequence[str]) -> str:
    """Both begin with `LOCAL`. Whatever else is defined must stand under `#if !SHARE`."""
    blocks: dict[int, list[str]] = {}
    total, before = sum(map(len, functions)), 0
    for function in functions:
        blocks.setdefault((before + len(function) // 2) * _BLOCKS // total, []).append(function)
        before += len(function)
    lines = [_HEADING, *prototypes]
    for number, block in blocks.items():
        lines += [f"#if {number}*SHARES/{_BLOCKS}==SHARE", *block, "#endif"]
    return "\n".join(lines)


def shares_of(source: str, cores: int) -> list[str]:
    """Files that, compiled and linked together, do what the source does."""
    shares = min(cores, _MOST_SHARES, len(source) // _LEAST_SHARE)
    if shares < 2 or _HEADING not in source:
        return [source]
    return [f"#define SHARES {shares}\n#define SHARE {share}\n{source}" for share in range(shares)]
