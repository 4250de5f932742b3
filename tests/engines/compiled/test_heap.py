"""The nodes that cached C refers to."""

from riata.core.values import ModelValue, function
from riata.engines.compiled.heap import Heap

VALUE = frozenset(function({"to": ModelValue("a"), "log": ("x", 1 << 40, n)}) for n in range(3))


def new_heap():
    words = {}
    return Heap(0, lambda *node: words.setdefault(node, len(words) + 1 << 3 | node[0]))


def test_noted_nodes_give_another_heap_the_same_words():
    first, second = new_heap(), new_heap()
    first.word("log")
    with first.noting() as nodes:
        word = first.word(VALUE)
    second.word("log")
    assert second.restore(nodes) and second.word(VALUE) == word


def test_a_part_that_was_made_earlier_is_compared_too():
    first, second = new_heap(), new_heap()
    first.word("x")
    with first.noting() as nodes:
        first.word(("x",))
    second.word("y")
    assert not second.restore(nodes)
