---- MODULE OptionCases ----
EXTENDS Integers, Option

Half(n) == IF n % 2 = 0 THEN Some(n \div 2) ELSE None

ASSUME VariantTag(Variant("Paid", 3)) = "Paid" /\ Variant("Paid", 3) # Variant("Owed", 3)
ASSUME VariantFilter("Paid", {Variant("Paid", 1), Variant("Owed", 2), Variant("Paid", 3)}) = {1, 3}
ASSUME VariantGetOrElse("Paid", Variant("Paid", 1), 7) = 1
ASSUME VariantGetOrElse("Paid", Variant("Owed", 1), 7) = 7
ASSUME VariantGetUnsafe("None", None) = UNIT /\ UNIT = "U_OF_UNIT"
ASSUME IsSome(Some(1)) /\ ~IsSome(None) /\ IsNone(None) /\ ~IsNone(Some(None))
ASSUME OptionCase(Some(2), LAMBDA n : n + 1, LAMBDA unit : 0) = 3
ASSUME OptionCase(None, LAMBDA n : n + 1, LAMBDA unit : 0) = 0
ASSUME OptionMap(Half, Some(4)) = Some(Some(2)) /\ OptionMap(Half, None) = None
ASSUME OptionFlatMap(Half, Some(4)) = Some(2) /\ OptionFlatMap(Half, Some(3)) = None
ASSUME OptionGetOrElse(Some(1), 2) = 1 /\ OptionGetOrElse(None, 2) = 2
ASSUME OptionToSeq(Some(1)) = <<1>> /\ OptionToSeq(None) = <<>>
ASSUME OptionToSet(Some(1)) = {1} /\ OptionToSet(None) = {}
ASSUME OptionGuess({5}) = Some(5) /\ OptionGuess({}) = None
ASSUME OptionFunApp(<<7, 8>>, Some(2)) = Some(8) /\ OptionFunApp(<<7, 8>>, None) = None
ASSUME OptionPartialFun(<<7, 8>>, {2, 3}) = <<Some(7), None, None>>
====
