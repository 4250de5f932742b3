"""The quick decorator makes classes that behave as those of the standard one."""

import copy
import dataclasses
import inspect
from dataclasses import FrozenInstanceError, field, replace
from itertools import product

import pytest

from riata.core.dataclass import dataclass


def behaviour(decorator, options):
    @decorator(**options)
    class Point:
        x: int
        tags: tuple = field(default_factory=tuple, repr=False)
        note: str = field(default="", compare=False)

    def attempt(work):
        try:
            return work()
        except (AttributeError, TypeError) as error:
            return type(error)

    point = Point(1, note="a")
    match point:
        case Point(x, tags, note):
            parts = x, tags, note
    return [
        parts,
        list(inspect.signature(Point).parameters),
        repr(replace(point, x=2)),
        repr(copy.deepcopy(point)),
        [point == other for other in (point, Point(1), Point(2), Point(1, (1,)), (1, ()))],
        attempt(lambda: len({point, Point(1), Point(2)})),
        attempt(Point),
        attempt(lambda: setattr(point, "x", 3)),
        attempt(lambda: delattr(point, "note")),
        hasattr(point, "__dict__"),
    ]


@pytest.mark.parametrize(("eq", "frozen", "slots"), list(product((False, True), repeat=3)))
def test_it_agrees_with_the_standard_decorator(eq, frozen, slots):
    options = {"eq": eq, "frozen": frozen, "slots": slots}
    assert behaviour(dataclass, options) == behaviour(dataclasses.dataclass, options)


def test_a_standard_dataclass_can_extend_one():
    @dataclass(frozen=True)
    class Base:
        x: int

    @dataclasses.dataclass(frozen=True)
    class Wider(Base):
        y: int

    assert dataclasses.asdict(Wider(1, 2)) == {"x": 1, "y": 2} and Base(1) == Base(1) != Base(2)
    with pytest.raises(FrozenInstanceError):
        Wider(1, 2).x = 3


@pytest.mark.parametrize(
    "members",
    [{"x": field(kw_only=True)}, {"x": field(init=False)}, {"__post_init__": lambda self: None}],
)
def test_what_it_lacks_is_refused(members):
    with pytest.raises(TypeError, match="standard decorator"):
        dataclass()(type("Odd", (), {"__annotations__": {"x": int}, **members}))
