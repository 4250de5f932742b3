---- MODULE ApalacheInternal ----
\* Apalache's own library uses these, so they occur in the JSON that it writes.
LOCAL INSTANCE Sequences
LOCAL Refuse(reason) == PRIMITIVE

__NotSupportedByModelChecker(reason) == Refuse(reason)
\* @type: Seq(a) => Int;
__ApalacheSeqCapacity(seq) == Len(seq)
====
