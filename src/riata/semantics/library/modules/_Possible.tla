---- MODULE _Possible ----
\* How often each predicate that the cfg lists under _POSSIBLE has held so far.
LOCAL INSTANCE TLC
LOCAL INSTANCE TLCExt

_Counts == TLCGetOrDefault("s:_possible", <<>>)
_PrintCounts == PrintT(_Counts)
====
