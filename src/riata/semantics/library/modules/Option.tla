---- MODULE Option ----
\* @typeAlias: option = Some(a) | None(UNIT);
EXTENDS Apalache, Variants

\* @type: a => Some(a) | None(UNIT);
Some(value) == Variant("Some", value)
\* @type: Some(a) | None(UNIT);
None == Variant("None", UNIT)

\* @type: (Some(a) | None(UNIT)) => Bool;
IsSome(option) == VariantTag(option) = "Some"
\* @type: (Some(a) | None(UNIT)) => Bool;
IsNone(option) == VariantTag(option) = "None"

\* @type: (Some(a) | None(UNIT)) => a;
LOCAL Content(option) == VariantGetUnsafe("Some", option)

OptionCase(option, WithSome(_), WithNone(_)) ==
    IF IsSome(option) THEN WithSome(Content(option)) ELSE WithNone(UNIT)
OptionMap(F(_), option) == IF IsSome(option) THEN Some(F(Content(option))) ELSE None
OptionFlatMap(F(_), option) == IF IsSome(option) THEN F(Content(option)) ELSE None
OptionGetOrElse(option, default) == IF IsSome(option) THEN Content(option) ELSE default

\* @type: (Some(a) | None(UNIT)) => Seq(a);
OptionToSeq(option) == IF IsSome(option) THEN <<Content(option)>> ELSE <<>>
OptionToSet(option) == IF IsSome(option) THEN {Content(option)} ELSE {}
OptionGuess(S) == IF S = {} THEN None ELSE Some(Guess(S))

\* @type: (a -> b, Some(a) | None(UNIT)) => Some(b) | None(UNIT);
OptionFunApp(f, option) == IF IsSome(option) THEN Some(f[Content(option)]) ELSE None
\* @type: (a -> b, Set(a)) => a -> Some(b) | None(UNIT);
OptionPartialFun(f, undefined) ==
    [key \in (DOMAIN f) \cup undefined |-> IF key \in undefined THEN None ELSE Some(f[key])]
====
