"""What the formats show, as a browser and a PDF reader see it."""

import io
import sys
from itertools import combinations
from xml.etree import ElementTree

import pytest
from explaining.messages.chatter import chatter, trace
from pypdf import PdfReader

from riata.explaining.messages import recover
from riata.views.diagram.captions import Diagram
from riata.views.diagram.console import console
from riata.views.diagram.mermaid import mermaid
from riata.views.diagram.pdf import pdf
from riata.views.diagram.svg import svg
from riata.views.screen import Screen

MARKUP = '<img src=x onerror="a()">&lt;#59;\n%%{init}%%; $$x$$\x1b'
BOXES = """selector => [...document.querySelectorAll(selector)].map(element => {
    const {left, top, right, bottom} = element.getBoundingClientRect();
    return [left, top, right, bottom, element.textContent];
})"""


def diagram(messages=60, **options):
    return Diagram(
        recover(chatter("set", messages, name="net", **options)[0]), "Safe is violated", True
    )


def overlap(a, b):
    return min(a[2], b[2]) > max(a[0], b[0]) and min(a[3], b[3]) > max(a[1], b[1])


@pytest.mark.parametrize("font", ["Helvetica", "monospace"])
def test_no_label_of_a_dense_diagram_overlaps_or_leaves_the_page(page, font):
    dense = diagram(words=("i", "W" * 60, "請求" * 9, "append-entries"))
    assert len(dense.conversation.lanes) == 5 and len(dense.conversation.messages) >= 60
    page.set_content(f"<style>text {{font-family: {font}}}</style>{svg(dense)}")
    texts, (sheet,) = page.evaluate(BOXES, "text"), page.evaluate(BOXES, "svg")
    assert len(page.evaluate(BOXES, ".label")) == len(dense.conversation.messages)
    assert not [(a, b) for a, b in combinations(texts, 2) if overlap(a, b)]
    boxes = page.evaluate(BOXES, ".actor rect, .header rect")
    words = page.evaluate(BOXES, ".label text, .step text")
    assert not [text for text in words for box in boxes if overlap(text, box)]
    for left, top, right, bottom, _ in texts:
        assert sheet[0] <= left and sheet[1] <= top and right <= sheet[2] and bottom <= sheet[3]


def test_a_shortened_label_has_its_whole_value_on_hover():
    label = ElementTree.fromstring(svg(diagram(1, words=["w" * 99]))).find(".//*[@class='label']")
    assert label.find("{*}text").text.endswith("w…")
    assert "w" * 99 in label.find("{*}title").text


def test_markup_stays_text_in_svg():
    root = ElementTree.fromstring(svg(diagram(3, words=[MARKUP])))
    tags = {element.tag.split("}")[1] for element in root.iter()}
    assert tags == {"svg", "g", "rect", "path", "text", "title"}
    assert root.find(".//*[@class='label']/{*}text").text.startswith('<img src=x onerror="a()"')


def test_markup_stays_text_in_mermaid():
    lines = mermaid(diagram(1, words=["<b>;#%\n"])).splitlines()
    arrow = next(line for line in lines if "--)" in line)
    assert arrow.endswith(": #60;b#62;#59;#35;#37;#92;n n=1 (not received)")


def test_control_characters_do_not_reach_the_terminal():
    text = console(diagram(3, words=["\x1b[2J"]), Screen())
    assert "\x1b" not in text and "\\x1b[2J" in text


def test_pdf_pages_repeat_the_lanes_and_show_each_step_once():
    long = diagram(words=["請求"])
    pages = [page.extract_text() for page in PdfReader(io.BytesIO(pdf(long))).pages]
    assert len(pages) > 1
    assert all(f"n{n}" in page[:60] for page in pages for n in range(1, 6))
    assert "".join(pages).count("Next") == len(long.conversation.turns) - 1
    assert "\\u8acb" in pages[0]


def test_work_grows_linearly():
    def calls(messages):
        made, counted = chatter("set", messages)[0], []
        sys.setprofile(lambda *_: counted.append(None))
        try:
            svg(Diagram(recover(made), ""))
        finally:
            sys.setprofile(None)
        return len(counted) / len(made.steps)

    assert calls(600) < 1.2 * calls(60)


def test_a_caption_keeps_only_the_modules_that_tell_variables_apart():
    variables = ("main::a::x", "main::b::x", "main::b::y")
    talk = recover(trace(dict.fromkeys(variables, 0), dict.fromkeys(variables, 1)))
    written = Diagram(talk, "").captions()[1].written
    assert [each.text for each in written] == ["a::x = 1", "b::x = 1", "y = 1"]
