---- MODULE QuintBuiltins ----
\* Those of Quint's built-in operators that TLA+ lacks, or defines otherwise. What is an error in
\* Quint's simulator is an error here.
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE TLC
LOCAL INSTANCE Apalache
LOCAL Reject(reason, val) == PRIMITIVE
LOCAL Refuse(reason) == PRIMITIVE

\* Quint rounds towards zero.
idiv(a, b) ==
    IF b >= 0 THEN (IF a >= 0 THEN a \div b ELSE -((-a) \div b))
    ELSE (IF a >= 0 THEN -(a \div (-b)) ELSE (-a) \div (-b))
imod(a, b) == LET divisor == IF b >= 0 THEN b ELSE -b
              IN  IF a >= 0 THEN a % divisor ELSE -((-a) % divisor)

\* @type: Set(a) => a;
getOnlyElement(S) ==
    IF Cardinality(S) = 1 THEN CHOOSE element \in S : TRUE
    ELSE Reject("getOnlyElement needs a set with one element", S)
\* @type: (Set(a), Int) => Set(Seq(a));
allListsUpTo(S, most) ==
    LET Grow(lists, ignored) == lists \cup {Append(list, item) : list \in lists, item \in S}
    IN  ApaFoldSet(Grow, {<<>>}, 1..most)

\* @type: (a -> b, a, b) => a -> b;
put(map, key, val) == (key :> val) @@ map
\* @type: (a -> b, a, b) => a -> b;
set(map, key, val) ==
    IF key \in DOMAIN map THEN [map EXCEPT ![key] = val]
    ELSE Reject("set needs a key that the map has", key)
\* @type: (a -> b, a, b => b) => a -> b;
setBy(map, key, Change(_)) ==
    IF key \in DOMAIN map THEN [map EXCEPT ![key] = Change(@)]
    ELSE Reject("setBy needs a key that the map has", key)
\* @type: Seq(<<a, b>>) => a -> b;
Map(pairs) ==
    ApaFoldSeqLeft(LAMBDA map, pair : put(map, pair[1], pair[2]), SetAsFun({}), pairs)

\* Lists count from 0.
\* @type: (Seq(a), Int) => a;
nth(list, index) ==
    IF 0 <= index /\ index < Len(list) THEN list[index + 1]
    ELSE Reject("nth needs an index within the list", index)
\* @type: (Seq(a), Int, a) => Seq(a);
replaceAt(list, index, val) ==
    IF 0 <= index /\ index < Len(list) THEN [list EXCEPT ![index + 1] = val]
    ELSE Reject("replaceAt needs an index within the list", index)
\* @type: (Seq(a), Int, Int) => Seq(a);
slice(list, start, end) ==
    IF 0 <= start /\ start <= end /\ end <= Len(list) THEN SubSeq(list, start + 1, end)
    ELSE Reject("slice needs 0 <= start <= end <= length", [start |-> start, end |-> end])
\* @type: Seq(a) => Set(Int);
indices(list) == {index - 1 : index \in DOMAIN list}
\* @type: (Int, Int) => Seq(Int);
range(start, end) ==
    IF start <= end THEN MkSeq(end - start, LAMBDA index : start + index - 1)
    ELSE Reject("range needs start <= end", [start |-> start, end |-> end])
\* @type: (Seq(a), b, (a, b) => b) => b;
foldr(list, base, op(_, _)) ==
    LET Prepend(reversed, item) == <<item>> \o reversed
    IN  ApaFoldSeqLeft(LAMBDA acc, item : op(item, acc), base, ApaFoldSeqLeft(Prepend, <<>>, list))

assert(condition) == Assert(condition, "the argument of assert is false")

\* A definition that cannot be translated is an error only for a check that needs it.
\* @type: Str => a;
unsupported(reason) == Refuse(reason)
====
