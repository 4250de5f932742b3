---- MODULE Toolbox ----
LOCAL Refuse(reason) == PRIMITIVE

_TETrace == Refuse("_TETrace has a value only in the Toolbox's trace explorer")
_TEPosition == Refuse("_TEPosition has a value only in the Toolbox's trace explorer")
====
