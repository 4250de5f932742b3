"""`riata diagram`, `check --diagram` and the report's panel."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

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


RING = """EXTENDS Naturals
VARIABLES hops, net, idle
Init == hops = [n \\in 1..7 |-> 0] /\\ idle = 0
        /\\ net = {[type |-> "AppendEntriesRequest", src |-> 1, dst |-> 1]}
Pass(n) == \\E m \\in net : /\\ m.dst = n /\\ hops' = [hops EXCEPT ![n] = 1] /\\ UNCHANGED idle
                           /\\ net' = {[m EXCEPT !.src = n, !.dst = (n % 7) + 1]}
Wait == idle = 0 /\\ idle' = 1 /\\ UNCHANGED <<hops, net>>
Next == Wait \\/ \\E n \\in 1..7 : Pass(n)
Early == hops[7] = 0
Waited == idle' = 1"""


@pytest.fixture
def ring(write_spec):
    """Seven lanes. The first step is no part of the story."""
    return write_spec(RING, "INIT Init NEXT Next INVARIANT Early ACTION_CONSTRAINT Waited")


def test_the_panel_is_readable_with_seven_lanes_and_follows_sideways(page, ring, tmp_path):
    run(["check", str(ring), "--engine", "interpreted", "--report", str(tmp_path / "r.html")])
    page.set_viewport_size({"width": 1000, "height": 700})
    page.goto((tmp_path / "r.html").as_uri())
    page.get_by_text("Messages", exact=True).click()
    expect(page.locator('.actor[data-step="8"]')).to_be_in_viewport()
    expect(page.locator('.caption[data-step="8"] text').nth(1)).to_be_in_viewport()
    assert page.locator(".panel-diagram .label text").first.bounding_box()["height"] >= 10
    page.fill("#step", "2")
    page.keyboard.press("Enter")
    expect(page.locator('.actor[data-step="2"]')).to_be_in_viewport()
    page.get_by_label("Dim what").check()
    expect(page.locator('.step[data-step="1"]')).to_have_css("opacity", "0.25")
    expect(page.locator('.step[data-step="2"]')).to_have_css("opacity", "1")


def test_with_a_spec_the_story_and_the_suspects_are_marked(diagram, ring, tmp_path):
    path = tmp_path / "t.json"
    path.write_text(json.dumps(encode_trace(riata.check(ring, engine="interpreted").trace)))
    text = diagram(path, "--spec", ring)[1]
    assert "Early is violated" in text and "suspect" in text
    assert [line.split()[0] for line in text.splitlines() if "Wait" in line] == ["1"]
    assert [line.split()[0] for line in text.splitlines() if "Pass(1)" in line] == [">2"]
    for name in ("d.svg", "d.pdf"):
        assert diagram(path, "--spec", ring, "--dim", "-o", tmp_path / name)[0] == 0
    assert 'class="step dimmable" data-step="1" opacity' in (tmp_path / "d.svg").read_text()
    assert diagram(path, "--dim")[0] == 2


def test_processes_without_messages_get_lanes_on_request(diagram, tmp_path):
    states = [{"pc": {"#map": [[1, a], [2, b]]}} for a, b in ("aa", "ba", "bb")]
    (path := tmp_path / "t.json").write_text(json.dumps({"vars": ["pc"], "states": states}))
    code, _, errors = diagram(path)
    assert code == 2 and "--processes" in errors
    answer = json.loads(diagram(path, "--processes", "--json")[1])
    assert (answer["lanes"], answer["messages"]) == (["1", "2"], [])
    assert 'pc[2] = "b"' in diagram(path, "--processes")[1]


def test_a_bag_in_the_json_of_tlc_has_the_same_nodes_as_the_rest(diagram, tmp_path):
    bag = {"[type |-> Ask, src |-> n1, dst |-> n2]": 1}
    states = [[1, {"n": {"n1": 0, "n2": 0}, "net": []}], [2, {"n": {"n1": 1, "n2": 0}, "net": bag}]]
    (path := tmp_path / "t.json").write_text(json.dumps({"state": states, "action": []}))
    answer = json.loads(diagram(path, "--json")[1])
    assert answer["lanes"] == ["n1", "n2"]
    assert [(m["from"], m["to"]) for m in answer["messages"]] == [("n1", "n2")]
