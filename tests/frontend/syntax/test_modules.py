"""Reading modules: where errors point, how files may be saved, and the limits."""

import pytest

from riata.core.diagnostics import RiataError, Source
from riata.core.stack import DeepCall
from riata.frontend.syntax import read_module, read_source


def module(body):
    source = Source("M.tla", f"---- MODULE M ----\n{body}\n====\n")
    return DeepCall(lambda: read_module(source)).result()


def failure(call, *args):
    with pytest.raises(RiataError) as caught:
        call(*args)
    return caught.value.diagnostic


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("A == a /\\ b «\\/» c", "neither `/\\` nor `\\/`"),
        ("A == a = b «=» c", "cannot be chained"),
        ("A == a + b «%» c", "neither"),
        ("A == SUBSET S «\\X» T", "neither"),
        ("A == []a «=» b", "neither"),
        ("A == a \\div «-»b * c", "write  (-x)"),
        ("A == 1\nB «=» 2", "written with  =="),
        ("A == 1\nB(x, y) «=» x < y", "written with  =="),
        ("A == IF a «==» b THEN 1 ELSE 2", "equality is written"),
        ("A == IF a «!=» b THEN 1 ELSE 2", "inequality is written"),
        ("A == IF a «then» 1 ELSE 2", "upper case"),
        ("A == IF a THEN 1\n«B» == 2", "`THEN` on line 2 has no `ELSE`"),
        ("A == {1, (2«}»", "`(` on line 2 has no `)`"),
        ("A == {1, 2, «}»", "remove the comma"),
        ("A == [f EXCEPT «[»1] = 2]", "starts with `!`"),
        ("A == x=<<1«>>»", "with a space"),
        ("A == 1«;»", "no semicolons"),
        ("A == 1«)»", "nothing that it could close"),
        ("A == 1\n«EXTENDS» Naturals", "one EXTENDS"),
        ('A == «"abc»\nB == "d"', "never closed"),
        ('A == "a«\\q»"', "escape sequence"),
        ("«(*» (* *)\nA == 1", "never closed"),
        ("A ==«\u00a0»1", "no-break space"),
        ("A == «“»a”", "straight quotes"),
        ("Gr«ö»sse == 1", "U+00F6"),
        ('A ≜ "é" (* ü *) ∧\t⟨1, «⟩»', "remove the comma"),
        ("A == {" + "1, " * 500 + "«}»", "remove the comma"),
        ("A == «<1>2»", "only inside a proof"),
    ],
)
def test_an_error_points_at_its_token(marked, words):
    problem = failure(module, marked.replace("«", "").replace("»", ""))
    start = len("---- MODULE M ----\n") + marked.index("«")
    assert (problem.span.start, problem.span.text) == (start, marked.split("«")[1].split("»")[0])
    assert words in f"{problem.message} {problem.help}"


@pytest.mark.parametrize(
    ("text", "words"),
    [("", "no module header"), ("A == 1", "no module header"), ("---- MODULE M ----", "no end")],
)
def test_a_module_needs_its_first_and_last_line(text, words):
    assert words in failure(read_module, Source("M.tla", text)).message


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1"),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode(),
        lambda text: (text + 'Notes (* " ====').encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, save):
    path = tmp_path / "M.tla"
    path.write_bytes(
        save('Prose "(*\n---- MODULE M ----\n(* é *) A == /\\ 1\n             /\\ 2\n====\n')
    )
    [definition] = read_module(read_source(path)).units
    assert [(a.value, a.span.line, a.span.column) for a in definition.body.args] == [
        (1, 3, 17),
        (2, 4, 17),
    ]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32", "latin-1"])
def test_another_encoding_is_named(tmp_path, encoding):
    path = tmp_path / "M.tla"
    path.write_text('---- MODULE M ----\nA == "é"\n====', encoding=encoding)
    assert failure(lambda: read_module(read_source(path))).code == "encoding"


def test_a_long_line_stays_in_its_list():
    numbers = ", ".join(map(str, range(5000)))
    chain = " \\/ ".join(["AB"] * 2000)
    [definition] = module(f"A == /\\ {{{numbers}}}\n     /\\ {chain}\n     /\\ 3").units
    collection, disjunction, last = definition.body.args
    assert [item.span.text for item in collection.args] == numbers.split(", ")
    assert (disjunction.span.text, last.value) == (chain, 3)


@pytest.mark.parametrize(
    "body",
    [
        "A == " + "/\\ " * 400 + "TRUE",
        "A == " + "∧" * 400 + "TRUE",
        "A == " + "/\\ [] " * 400 + "TRUE",
        "A == " + "/\\ a (+) " * 400 + "TRUE",
        "A == " + "/\\ a \\in " * 400 + "TRUE",
        "A == " + "/\\ ENABLED " * 400 + "TRUE",
        "A ==" + " " * 70_000 + "/\\ TRUE",
        "THEOREM TRUE\n" + "".join(f"<{n}> TRUE\n" for n in range(1, 400)),
        "THEOREM TRUE\n" + "<+> TRUE\n" * 400,
        "THEOREM TRUE\n" + "PROOF <*> TRUE\n" * 400,
        "A == " + "( " * 1001 + "1" + " )" * 1001,
        "A == " + "(" * 100_000,
        "A == " + "1 + " * 10_001 + "1",
        "A == " + "9" * 5000,
    ],
    ids=lambda body: body[:24],
)
def test_input_past_a_limit_is_refused(body):
    assert failure(module, body).code in ("too-deep", "too-large")


def test_lists_and_proofs_may_both_reach_their_limit():
    steps = "".join(f"<{n}> TRUE\n" for n in range(1, 100))
    ends = "".join(f"<{n}> QED\n" for n in range(100, 0, -1))
    deepest = "<100> ENABLED " + "/\\ " * 100 + "TRUE\n"
    assert len(module(f"THEOREM TRUE\n{steps}{deepest}{ends}A == 1").units) == 2


def test_a_huge_file_is_refused(tmp_path):
    (tmp_path / "M.tla").write_text(" " * 4_000_001)
    assert failure(read_source, tmp_path / "M.tla").code == "too-large"
