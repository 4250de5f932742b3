"""The operator symbols of TLA+: one name for all the spellings of each, and how tightly it binds.

Precedence is a range. One operator binds tighter than another only if their ranges are disjoint.
"""

from __future__ import annotations

from typing import NamedTuple


class Symbol(NamedTuple):
    name: str
    low: int
    high: int
    chains: bool = False
    """Whether `a op b op c` is allowed. It then means `(a op b) op c`."""


def _group(low: int, high: int, entries: str, *, chains: bool = False) -> dict[str, Symbol]:
    """Each entry is `node=name`, or `node` alone if the name is that after a backslash."""
    pairs = (entry.partition("=") for entry in entries.split())
    return {node: Symbol(name or f"\\{node}", low, high, chains) for node, _, name in pairs}


SYMBOLS = {
    **_group(1, 1, "implies==>"),
    **_group(2, 2, "plus_arrow=-+-> equiv=<=> iff=<=> leads_to=~>"),
    **_group(3, 3, "land=/\\ lor=\\/", chains=True),
    **_group(4, 4, "lnot=~"),
    **_group(4, 15, "always=[] eventually=<> enabled=ENABLED unchanged=UNCHANGED"),
    **_group(5, 5, "eq== neq=# lt=< gt=> leq=<= geq=>= assign=:= bnf_rule=::= in notin"),
    **_group(5, 5, "rs_ttile=|- rd_ttile=|= ls_ttile=-| ld_ttile==| approx asymp cong doteq"),
    **_group(5, 5, "gg ll prec succ preceq succeq propto sim simeq subset supset subseteq"),
    **_group(5, 5, "supseteq sqsubset sqsupset sqsubseteq sqsupseteq"),
    **_group(5, 14, "cdot", chains=True),
    **_group(6, 6, "compose=@@", chains=True),
    **_group(7, 7, "map_to=:> map_from=<:"),
    **_group(8, 8, "setminus=\\"),
    **_group(8, 8, "cap cup", chains=True),
    **_group(9, 9, "dots_2=.. dots_3=..."),
    **_group(9, 13, "excl=!!"),
    **_group(9, 13, "hashhash=## dol=$ doldol=$$ qq=?? sqcap sqcup uplus", chains=True),
    **_group(9, 14, "wr"),
    **_group(10, 10, "plus=+ plusplus=++ oplus=(+)", chains=True),
    **_group(10, 11, "mod=%"),
    **_group(10, 11, "modmod=%% vert=| vertvert=||", chains=True),
    **_group(10, 13, "powerset=SUBSET union=UNION domain=DOMAIN"),
    **_group(10, 13, "times=\\X", chains=True),
    **_group(11, 11, "minus=- minusminus=-- ominus=(-)", chains=True),
    **_group(12, 12, "negative=-."),
    **_group(13, 13, "slash=/ slashslash=// oslash=(/) div"),
    **_group(13, 13, "mul=* mulmul=** amp=& ampamp=&& odot=(.) otimes=(\\X)", chains=True),
    **_group(13, 13, "circ=\\o bigcirc bullet star", chains=True),
    **_group(14, 14, "pow=^ powpow=^^"),
    **_group(15, 15, "prime=' sup_plus=^+ asterisk=^* sup_hash=^#"),
}
"""By the type of their node in the grammar."""

APPLICATION = Symbol("f[x]", 16, 16)
