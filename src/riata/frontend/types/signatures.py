"""The types of the built-in operators. Library operators that are not here have theirs inferred."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from riata.core import ir
from riata.frontend.types.making import TEXT
from riata.frontend.types.reading import parse_type
from riata.frontend.types.terms import Type

_EXECUTED = "{ exitValue: Int, stdout: Str, stderr: Str }"
_ELEMENT = "SVG_ELEMENT"

_TABLE = {
    "~ [] <>": "(Bool) => Bool",
    "=> <=> ~> -+-> \\cdot": "(Bool, Bool) => Bool",
    "= #": "(a, a) => Bool",
    "'": "(a) => a",
    "UNCHANGED PrintT Bags!IsABag": "(a) => Bool",
    "[A]_v <<A>>_v Assert": "(Bool, a) => Bool",
    "+ - * \\div % ^ & | ^^": "(Int, Int) => Int",
    "-.": "(Int) => Int",
    "< <= > >=": "(Int, Int) => Bool",
    "..": "(Int, Int) => Set(Int)",
    "Nat Int": "() => Set(Int)",
    "BOOLEAN": "() => Set(Bool)",
    "STRING": "() => Set(Str)",
    "\\in \\notin": "(a, Set(a)) => Bool",
    "\\subseteq": "(Set(a), Set(a)) => Bool",
    "\\cup \\cap \\": "(Set(a), Set(a)) => Set(a)",
    "SUBSET": "(Set(a)) => Set(Set(a))",
    "UNION": "(Set(Set(a))) => Set(a)",
    "Cardinality": "(Set(a)) => Int",
    "IsFiniteSet": "(Set(a)) => Bool",
    "RandomElement": "(Set(a)) => a",
    "IsFunction IsInteger Fails": "(a) => Bool",
    "kSubset": "(Int, Set(a)) => Set(Set(a))",
    "RandomSubset": "(Int, Set(a)) => Set(a)",
    "RandomSetOfSubsets": "(Int, b, Set(a)) => Set(Set(a))",
    ":>": "(a, b) => a -> b",
    "@@": "(a -> b, a -> b) => a -> b",
    "Seq": "(Set(a)) => Set(Seq(a))",
    "SetToSeq": "(Set(a)) => Seq(a)",
    "Len": f"({TEXT}) => Int",
    "\\o": f"({TEXT}, {TEXT}) => {TEXT}",
    "SubSeq": f"({TEXT}, Int, Int) => {TEXT}",
    "Tail": f"({TEXT}) => {TEXT}",
    "Head": "(Seq(a)) => a",
    "Append": "(Seq(a), a) => Seq(a)",
    "FoldLeft": "((a, b) => a, a, Seq(b)) => a",
    "Print": "(a, b) => b",
    "ToString ToJson ToJsonArray ToJsonObject SVGElemToString": "(a) => Str",
    "TLCFP": "(a) => Int",
    "JavaTime": "() => Int",
    "Trace": "() => Seq(a)",
    "CounterExample": "() => a",
    "ToTrace": "(a) => Seq(b)",
    "Witness": "(Str) => Bool",
    "TLCGet Refuse ForProofs CausalIndices": "(a) => b",
    "TLCSet": "(a, b) => Bool",
    "TLCGetOrDefault": "(a, b) => b",
    "Reject IODeserialize Deserialize": "(a, b) => c",
    "TLCModelValue JsonDeserialize": "(Str) => a",
    "ndJsonDeserialize": "(Str) => Seq(a)",
    "JsonSerialize ndJsonSerialize": "(Str, a) => Bool",
    "IOSerialize": "(a, Str, Bool) => Bool",
    "Serialize CSVRead": "(a, b, c) => d",
    "CSVWrite ChiSquare": "(a, b, c) => Bool",
    "CSVWriteRecord": "(a, b, c, d) => Bool",
    "CSVRecords atoi": "(Str) => Int",
    "zeroPadN": "(Int, Int) => Str",
    "IOEnv": "() => Str -> Str",
    "IOExec": f"(Seq(Str)) => {_EXECUTED}",
    "IOEnvExec IOExecTemplate": f"(a, b) => {_EXECUTED}",
    "IOEnvExecTemplate": f"(a, b, c) => {_EXECUTED}",
    "NodeOfRingNetwork": "(Int, Int, Int, Int, Int) => { x: Int, y: Int }",
    "Reals!Real": "() => Set(Real)",
    "Reals!Infinity": "() => Real",
    "Reals!/": "(Int, Int) => Real",
    "Sequences!SelectSeq": "(Seq(a), (a) => Bool) => Seq(a)",
    "SequencesExt!Reverse": "(Seq(a)) => Seq(a)",
    "SequencesExt!ReplaceAll": "(Seq(a), a, a) => Seq(a)",
    "SequencesExt!FlattenSeq": f"(Seq({TEXT})) => {TEXT}",
    "SequencesExt!Zip": "(Seq(a), Seq(b)) => Seq(<<a, b>>)",
    "SequencesExt!TupleOf SequencesExt!SeqOf": "(Set(a), Int) => Set(Seq(a))",
    "Bags!EmptyBag": "() => a -> Int",
    "TLC!Permutations": "(Set(a)) => Set(a -> a)",
    "Apalache!Gen": "(Int) => a",
    "Apalache!SetAsFun": "(Set(<<a, b>>)) => a -> b",
    "Apalache!MkSeq": "(Int, (Int) => a) => Seq(a)",
    "Apalache!FunAsSeq": "(Int -> a, Int, Int) => Seq(a)",
    "Variants!VariantTag": "(Variant(a)) => Str",
    "SVG!SVGElem": f"(Str, a, Seq({_ELEMENT}), Str) => {_ELEMENT}",
    "SVG!Shape": f"(Str, a, b, Str) => {_ELEMENT}",
    "SVG!Image": f"(a, b, c, d, Str, e) => {_ELEMENT}",
    "SVG!SVGDoc": f"(a, Int, Int, Int, Int, b) => {_ELEMENT}",
}
_WRITTEN = {name: type for names, type in _TABLE.items() for name in names.split()}
_WRITTEN["[S -> T]"] = "(Set(a), Set(b)) => Set(a -> b)"

_TAGGED = {
    "Variants!Variant": "(Str, a) => Tag(a) | b",
    "Variants!VariantFilter": "(Str, Set(Tag(a) | b)) => Set(a)",
    "Variants!VariantGetOrElse": "(Str, Tag(a) | b, a) => a",
    "Variants!VariantGetUnsafe": "(Str, Tag(a) | b) => a",
}
"""Their first argument is the tag."""


def library_name(definition: ir.Definition) -> str:
    """`Module!Name`, or nothing if the definition is the user's."""
    span = definition.span
    return f"{Path(span.file).stem}!{span.text}" if span.source.builtin else ""


def takes_tag(name: str) -> bool:
    return name in _TAGGED


@cache
def signature(name: str, tag: str = "Tag") -> Type | None:
    if name not in _TAGGED:
        return parse_type(_WRITTEN[name]) if name in _WRITTEN else None
    return _retagged(parse_type(_TAGGED[name]), tag)


def _retagged(type: Type, tag: str) -> Type:
    """A tag may be any string, so it is not read as a part of the type."""
    args = tuple(_retagged(arg, tag) for arg in type.args)
    return Type(type.kind, args, (tag,) if type.names else (), type.name)
