"""Reading cfg files."""

import pytest

from riata.core.diagnostics import RiataError, Source, Stage
from riata.core.values import TRUE, ModelValue
from riata.frontend.syntax import read_config


def read(text):
    return read_config(Source("M.cfg", text))


def test_lists_accumulate_under_one_spelling():
    config = read("INVARIANT A I!B\nPROPERTIES\nINVARIANTS C, D ACTION_CONSTRAINTS E")
    names = {key: [word.name for word in words] for key, words in config.sections.items()}
    assert names == {"INVARIANT": ["A", "I!B", "C", "D"], "ACTION_CONSTRAINT": ["E"]}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("=-12", -12),
        ("= 12345678901234567890", 12345678901234567890),
        ('= "a \\"b\\" (*"', 'a "b" (*'),
        ("= TRUE", TRUE),
        ("= 1st", ModelValue("1st")),
        ("={{},{a,1}}", frozenset([frozenset(), frozenset([ModelValue("a"), 1])])),
    ],
)
def test_values(text, value):
    [entry] = read(f"CONSTANT N{text}").assignments
    assert (entry.target.name, entry.value) == ("N", value)


def test_replacements():
    entries = read("CONSTANTS A<-B ++ <- [Lib] Plus C = [Lib]1").assignments
    assert [entry.span.text for entry in entries] == ["A<-B", "++ <- [Lib] Plus", "C = [Lib]1"]
    assert [entry.module and entry.module.name for entry in entries] == [None, "Lib", "Lib"]


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("«SPECIFICATON» Spec", "did you mean `SPECIFICATION`?"),
        ("«init» Init", "did you mean `INIT`?"),
        ("INIT «NEXT» Next", "a name after INIT"),
        ("«#» note", "a comment starts with"),
        ("NEXT«»", "the end of the file"),
        ("INIT A «INIT» B", "given twice"),
        ("INVARIANT x «>» 0", "write the formula in the module"),
        ("CHECK_DEADLOCK «no»", "TRUE or FALSE"),
        ("«_RL_REWARD» A", "_RL_REWARD is not supported"),
        ("CONSTANT N «INIT» Init", "N = value"),
        ("CONSTANT N = «INIT» Init", "expected a value"),
        ("CONSTANT N = 1«..»3", "Name <- Definition"),
        ("CONSTANT N = 2 «+» 3", "Name <- Definition"),
        ("CONSTANT N = «<<»1>>", "Name <- Definition"),
        ("CONSTANT N = [a «|->» 1]", "Name <- Definition"),
        ("CONSTANT N <- «3»", "a value is given with  ="),
        ("CONSTANT N = {a «b»}", "`,` or `}`"),
        ('CONSTANT N = «"a»', "never closed"),
        ("CONSTANT N =«\u00a0»1", "no-break space"),
        ("«(*» INIT Init", "never closed"),
        ("CONSTANT N = " + "{" * 100 + "«{»", "nested more than 100"),
    ],
)
def test_an_error_points_at_its_token(marked, words):
    with pytest.raises(RiataError) as caught:
        read(marked.replace("«", "").replace("»", ""))
    problem = caught.value.diagnostic
    assert (problem.span.start, problem.span.end) == (marked.index("«"), marked.index("»") - 1)
    assert words in f"{problem.message} {problem.help}"
    assert problem.stage is Stage.CONFIGURATION
