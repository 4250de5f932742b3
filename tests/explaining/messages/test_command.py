"""`riata diagram`, `check --diagram` and the report's panel."""

import json
from pathlib import Path

import pytest

import riata
from riata.cli.group import run
from riata.formats.itf import encode_trace

SPEC = Path(__file__).with_name("Grant.tla")


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    path = tmp_path_factory.mktemp("grant") / "trace.json"
    path.write_text(json.dumps(encode_trace(riata.check(SPEC, engine="interpreted").trace)))
    return path


@pytest.fixture
def diagram(capfd):
    def call(*arguments):
        return run(["diagram", *map(str, arguments)]), *capfd.readouterr()

    return call


def test_json(diagram, trace):
    answer = json.loads(diagram(trace, "--json")[1])
    assert answer["lanes"] == ["ann", "bob", "lock", "store"]
    first = {"from": "ann", "to": "lock", "label": "acquire", "sent": 1, "received": 3}
    assert answer["messages"][0].items() >= first.items()
    assert answer["inferred"] == ["net is a set: from m.src; to m.dst; labelled by m.type"]


def test_text(diagram, trace):
    assert "  +------------>|      |      acquire lease=0 (received in 3)" in diagram(trace)[1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            ["--messages", "net", "--from", "dst", "--to", "m.src", "--label", "lease"],
            ("lock", "ann", "0"),
        ),
        (
            [
                *("--spec", SPEC, "--messages", "{m \\in net : m.dst = store}"),
                *("--label", "<<m.lease + 1, node[m.src].phase>>"),
            ],
            ("ann", "store", '<<2, "writing">>'),
        ),
    ],
)
def test_options_override_what_is_inferred(diagram, trace, options, expected):
    first = json.loads(diagram(trace, "--json", *options)[1])["messages"][0]
    assert (first["from"], first["to"], first["label"]) == expected


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--messages", "nett"], "the variables are node, net"),
        (["--messages", "node"], "never gains or loses a message"),
        (["--to", "m.dest"], "--to m.dest is not part of any message"),
        (["--to", "m.a + 1"], "give --spec"),
        (["--spec", SPEC, "--to", "Peer(m)"], "--to:1:1"),
        (["--spec", SPEC, "--to", "1 + m.type"], "--to:1:"),
        (["--spec", SPEC, "--to", "net'"], "--to net' is not a state expression"),
        (["--messages", "net", "--messages", "net"], "repeats a channel"),
        (["-o", "out.png"], "does not end in .svg, .pdf or .mmd"),
    ],
)
def test_a_mistaken_option_is_named(diagram, trace, options, complaint):
    code, _, errors = diagram(trace, *options)
    assert code == 2 and complaint in errors


def test_no_messages(diagram, tmp_path):
    (path := tmp_path / "t.json").write_text('{"vars": ["x"], "states": [{"x": 1}, {"x": 2}]}')
    code, _, errors = diagram(path)
    assert code == 2 and "found no messages" in errors and "--messages" in errors


@pytest.mark.parametrize(
    ("name", "start"), [("d.svg", b"<svg"), ("d.pdf", b"%PDF"), ("d.mmd", b"sequenceDiagram")]
)
def test_check_writes_a_diagram(tmp_path, name, start):
    path = tmp_path / name
    assert run(["check", str(SPEC), "--engine", "interpreted", "--diagram", str(path)]) == 12
    assert path.read_bytes().startswith(start)


def test_the_picture_in_the_docs_is_current(tmp_path, repository):
    run(["check", str(SPEC), "--engine", "interpreted", "--diagram", str(tmp_path / "d.svg")])
    assert (tmp_path / "d.svg").read_text() == (repository / "docs/images/diagram.svg").read_text()


def test_the_panel_follows_the_page_and_leads_it(page, tmp_path):
    report = tmp_path / "report.html"
    run(["check", str(SPEC), "--engine", "interpreted", "--report", str(report)])
    page.goto(report.as_uri())
    page.get_by_text("Messages", exact=True).click()
    page.locator('.panel-diagram .step[data-step="3"] text').first.click()
    page.wait_for_selector('.panel-diagram .step.selected[data-step="3"]')
    page.keyboard.press("ArrowRight")
    page.wait_for_selector('.panel-diagram .step.selected[data-step="4"]')
    assert (
        page.locator(".panel-diagram text.cause").all_text_contents()[0].startswith("node[store]")
    )
