"""Deep JSON is refused before Python's parser can overrun a stack."""

import subprocess
import sys

import pytest

from riata.core.json_loading import JsonLoader, TooDeep

READERS = r"""
import sys
from riata import RiataError
from riata.explaining.messages.tlsd import read_annotations
from riata.frontend.inputs import from_json
from riata.semantics.library.json_data import parse_json
from riata.apalache.servers.rpc import respond
from riata.core.trace import Step
from riata.core.values import Undefined

sys.setrecursionlimit(1_000_000)  # It no longer protects this thread.
deep = "[" * 900_000
print(respond(deep.encode(), None))
for read in (
    lambda: from_json(deep, "a spec"),
    lambda: parse_json(deep, "data.json"),
    lambda: read_annotations([Step({"messages_json": deep})], None),
):
    try:
        read()
    except (RiataError, Undefined) as error:
        print(error)
"""


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("[[1], [2], {}]", None),
        ('[{"a": [1]}]', 7),
        (r'[["\"[[[", "\\"]]', None),
        (r'["\\", [[', 8),
    ],
)
def test_only_brackets_outside_strings_count(text, at):
    try:
        JsonLoader(2).load(text)
    except TooDeep as error:
        assert error.at == at
    else:
        assert at is None


def test_no_reader_relies_on_the_recursion_limit():
    done = subprocess.run([sys.executable, "-c", READERS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    request, spec, data, annotation = done.stdout.splitlines()
    assert "nested too deeply" in request and "nested more than 5,000 deep" in spec
    assert "nested more than 200 deep" in data and "not in tlsd's form" in annotation
