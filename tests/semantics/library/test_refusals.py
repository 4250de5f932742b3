"""What has no value is an error in the user's module, which names the operator or the operand."""

import pytest

UNSUPPORTED = [
    ("Reals", "1 \\in Real", "real numbers"),
    ("Reals", "4 / 2", "real numbers"),
    ("Reals", "Infinity", "Infinity"),
    ("Toolbox", "_TETrace", "_TETrace"),
    ("Toolbox", "_TEPosition", "_TEPosition"),
    ("TLC", "1 \\in Any", "Any"),
    ("TLC", 'TLCGet("spec")', 'TLCGet("spec")'),
    ("TLC", "TLCGet(-1)", "TLCGet(-1)"),
    ("TLC", 'TLCSet("pause", TRUE)', 'TLCSet("pause"'),
    ("TLC", 'TLCSet("level", 3)', 'TLCSet("level"'),
    ("TLCExt", 'TLCEvalDefinition("A")', "TLCEvalDefinition"),
    ("TLCExt", "PickSuccessor(FALSE)", "PickSuccessor"),
    ("SVG", "NodesOfDirectedMultiGraph({}, {}, <<>>)", "NodesOfDirectedMultiGraph"),
    ("WellFoundedInduction", "IsWellFoundedOn({}, {})", "IsWellFoundedOn"),
    ("NaturalsInduction", "NatInductiveDefHypothesis(1, 1, +)", "NatInductiveDefHypothesis"),
]

TEXT = '[format |-> "TXT", charset |-> "{}", openOptions |-> <<{}>>]'

BAD_OPERANDS = [
    ("TLC", "TLCGet(3)", "has not been set"),
    ("TLC", 'TLCSet("exit", 1)', "expected a Boolean"),
    ("TLC", "RandomElement({})", "not empty"),
    ("TLC", "RandomElement(Nat)", "infinite"),
    ("TLC", "RandomElement(3)", "expected a set"),
    ("TLC", "SortSeq({1}, <)", "expected a sequence"),
    ("Randomization", "RandomSubset(-1, 1..3)", "got -1"),
    ("Randomization", "RandomSubset(10^9, 1..10^10)", "16,777,216"),
    ("Randomization", "RandomSetOfSubsets(9, 1, 1..3)", "0 to 8 draws"),
    ("Randomization", "RandomSetOfSubsets(1, 4, 1..3)", "0 to 3"),
    ("Folds", "MapThenFoldSet(+, 0, LAMBDA x : x, LAMBDA S : 1, 1..2)", "picks an element"),
    ("FiniteSetsExt", "Max({})", "Max needs"),
    ("FiniteSetsExt", "Min({})", "Min needs"),
    ("FiniteSetsExt", 'Min({"a", "b"})', "expected an integer"),
    ("FiniteSetsExt", "Max({TRUE})", "expected an integer"),
    ("FiniteSetsExt", "ChooseUnique(1..3, LAMBDA x : x > 1)", "got {2, 3}"),
    ("FiniteSetsExt", "SumSet(Nat)", "infinite"),
    ("SequencesExt", "Last(<<>>)", "not in the domain"),
    ("SequencesExt", "RemoveAt(<<1>>, 3)", "not within"),
    ("SequencesExt", "SelectInSubSeq(<<1>>, 1, 2, LAMBDA x : TRUE)", "within the sequence"),
    ("SequencesExt", "LongestCommonPrefix({})", "not empty"),
    ("SequencesExt", "Interleave(<<1>>, <<>>)", "same length"),
    ("SequencesExt", "IndexFirstSubSeq(<<1>>, <<2>>)", "to occur"),
    ("BagsExt", "SumBag(<<0>>)", "positive counts"),
    ("Bitwise", "1 & TRUE", "expected an integer"),
    ("Bitwise", "Not(-1)", "natural number"),
    ("Bitwise", "shiftR(-8, 1)", "natural numbers"),
    ("Combinatorics", "choose(-1, 0)", "natural numbers"),
    ("Combinatorics", "factorial[-1]", "domain"),
    ("Statistics", 'ChiSquare(<<1, 1>>, <<1, 1>>, "nan")', "level"),
    ("Statistics", 'ChiSquare(<<1, 1>>, <<1, 1>>, "5%")', "level"),
    ("Statistics", 'ChiSquare(<<1, 0>>, <<1, 1>>, "0.1")', "from 1"),
    ("Statistics", 'ChiSquare(<<1, 1>>, <<0, 0>>, "0.1")', "not all 0"),
    ("Statistics", 'ChiSquare(<<1, 1>>, <<1, 1, 1>>, "0.1")', "one size"),
    (
        "VectorClocks",
        "CausalOrder(<<1, 2>>, LAMBDA e : <<1, 1>>, LAMBDA e : e, LAMBDA c : DOMAIN c)",
        "entries 1, 2",
    ),
    ("Json", "ToJson({Nat})", "infinite"),
    ("Json", "ToJsonArray(1)", "a sequence or a set"),
    ("Json", "ToJsonObject({})", "expected a function"),
    ("Json", 'ndJsonSerialize("f", {1})', "expected a sequence"),
    ("Json", 'JsonSerialize(".", <<>>)', 'cannot write "."'),
    ("Json", "JsonDeserialize(7)", "expected a string"),
    ("CSV", 'CSVWrite("%d", <<1>>, "f")', "`%d`"),
    ("CSV", 'CSVWrite("5%", <<1>>, "f")', "`%`"),
    ("CSV", 'CSVWrite("%s %s", <<1>>, "f")', "value 2 of 1"),
    ("CSV", 'CSVWrite("", <<>>, "no/such/folder")', "cannot write"),
    ("CSV", 'CSVRead(<<"a">>, "", "f")', "to split at"),
    ("CSV", 'CSVRead(<<"a">>, "((", "f")', "to split at"),
    ("CSV", 'CSVRead(<<"a", "a">>, ",", "f")', "different name"),
    ("CSV", 'CSVRecords(".")', 'cannot read "."'),
    ("IOUtils", 'atoi("1_000")', "decimal digits"),
    ("IOUtils", 'atoi("")', "decimal digits"),
    ("IOUtils", "zeroPadN(1, 10^20)", "width"),
    ("IOUtils", 'Serialize("", "f", [format |-> "XML"])', '"XML"'),
    ("IOUtils", f'Serialize("", "f", {TEXT.format("hex", "")})', "charset"),
    ("IOUtils", f'Serialize("", "f", {TEXT.format("UTF-8", 1)})', "openOptions"),
    ("IOUtils", 'Deserialize("f", [format |-> "NDJSON"])', '"NDJSON"'),
    ("IOUtils", 'IODeserialize("Spec.tla", FALSE)', "did not write it"),
    ("IOUtils", 'IODeserialize("Spec.tla", TRUE)', "did not write it"),
    ("SVG", 'SVGElemToString(SVGElem("a b", <<>>, <<>>, ""))', "name that XML allows"),
    ("SVG", "SVGElemToString(Group(<<>>, [x |-> 1]))", "expected a string"),
    ("SVG", "NodeOfRingNetwork(0, 0, 1, 1, 0)", "at least one node"),
]


@pytest.mark.parametrize(("module", "expression", "name"), UNSUPPORTED)
def test_unsupported_operator_is_refused_by_name(failure, module, expression, name):
    diagnostic = failure(module, expression)
    assert diagnostic.code == "unsupported"
    assert name in diagnostic.message


@pytest.mark.parametrize(("module", "expression", "reason"), BAD_OPERANDS)
def test_bad_operand_is_explained(failure, module, expression, reason):
    assert reason in failure(module, expression).message
