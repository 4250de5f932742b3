"""Declaring checks, and `verify`."""

import math
import pickle
import subprocess
import sys
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from types import SimpleNamespace

import numpy
import pytest

from riata import runtime
from riata.runtime import (
    StrictVerificationFailed,
    Watch,
    always,
    check,
    check_with,
    clear_checks,
    list_checks,
    monitor,
    number,
    present,
    verify,
)


def model(*decorators, **attributes):
    cls = type("Model", (SimpleNamespace,), {})
    for decorator in reversed(decorators):
        decorator(cls)
    return cls(**attributes)


def complaints(rule, value, **options):
    return verify(model(check("x", rule, **options), x=value))["x"]


@pytest.mark.parametrize(
    ("options", "passing", "failing", "message"),
    [
        ({"gt": 0}, 1e-9, 0, "greater than 0"),
        ({"ge": 0}, 0, -1e-9, "greater than or equal to 0"),
        ({"lt": 360}, 359.9, 360, "less than 360"),
        ({"le": 1.5}, 1.5, 2, "less than or equal to 1.5"),
        ({"eq": 3}, 3.0, 4, "equal to 3"),
        ({"ne": 3}, 4, 3.0, "other than 3"),
        ({"positive": True}, 1, 0, "positive"),
        ({"negative": True}, -1, 0, "negative"),
        ({"zero": True}, -0.0, 1, "zero"),
        ({"not_zero": True}, -1, 0, "other than 0"),
        ({"finite": True}, 10**400, -math.inf, "finite"),
        ({"infinite": True}, -math.inf, 1e308, "infinite"),
    ],
)
def test_each_option_of_number(options, passing, failing, message):
    assert complaints(number(**options), passing) == []
    assert complaints(number(**options), failing) == [f"must be {message}"]


def test_every_option_that_fails_is_reported():
    assert complaints(number(gt=5, positive=True, not_zero=True, negative=False), 0) == [
        *("must be greater than 5", "must be positive", "must be other than 0")
    ]


@pytest.mark.parametrize("kind", [Fraction, Decimal, numpy.float32, numpy.int64, numpy.uint8])
def test_other_kinds_of_number(kind):
    rule = number(ge=Decimal("0.5"), lt=Fraction(7, 2), finite=True)
    assert complaints(rule, kind(3)) == []
    assert complaints(rule, kind(4)) == ["must be less than 7/2"]


@pytest.mark.parametrize(
    "value", [True, numpy.True_, "1", None, 1j, [1], math.nan, Decimal("sNaN")], ids=repr
)
def test_what_is_not_a_number(value):
    assert complaints(number(), value) == ["is not a number"]


def test_allowing_none_does_not_allow_nan():
    assert complaints(number(), None, allow_none=True) == []
    assert complaints(number(), math.nan, allow_none=True) == ["is not a number"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([None], ["can't be None"]),
        ([False, numpy.False_], ["can't be false"]),
        ([math.nan, numpy.float32("nan")], ["can't be NaN"]),
        (["", [], {}, numpy.zeros(0), numpy.str_("")], ["can't be empty"]),
        ([0, 0.0, True, " ", [None], object(), numpy.zeros(2), numpy.longdouble(0)], []),
    ],
)
def test_presence(values, expected):
    assert [complaints(present(), value) for value in values] == [expected] * len(values)


def test_a_watch_finds_just_what_verify_does():
    """A watch has a shortcut for ranges, which must never let a faulty value through."""
    options = {"gt": 0, "ge": Decimal(0), "lt": 2**53 + 1, "le": -1, "eq": 0, "ne": 1}
    options |= dict.fromkeys(
        ["positive", "negative", "zero", "not_zero", "finite", "infinite"], True
    )
    values = [-1, 0, -0.0, 0.5, 1, 2.0**53, 2**53 + 1, math.inf, -math.inf, math.nan, False, None]
    rules = [
        number(**dict(some)) for size in (0, 1, 2) for some in combinations(options.items(), size)
    ]
    for rule in [*rules, present()]:
        subject = model(check("x", rule))
        for subject.x in values:
            watch = Watch()
            watch.observe(subject, "init")
            assert list(map(str, watch.violations)) == verify(subject).full_messages, subject


@pytest.mark.parametrize("path", ["x", "x.y", "class", "ﬁ"])
def test_a_missing_attribute_is_an_error(path):
    subject, watch = model(check(path, number(), allow_none=True), fi=1), Watch()
    watch.observe(subject, "init")
    assert [(v.attribute, v.message[:10]) for v in watch.violations] == [(path, "is missing")]


def test_paths_slots_and_several_attributes():
    @dataclass(slots=True)
    @check("state.north", "depth", number(ge=0), present())
    class Diver:
        state: SimpleNamespace
        depth: object

    errors = verify(Diver(SimpleNamespace(north=-1), None))
    assert errors.messages == {
        "state.north": ["must be greater than or equal to 0"],
        "depth": ["is not a number", "can't be None"],
    }
    assert [found.value for found in errors] == [-1, None, None]
    assert ("depth" in errors, "state" in errors, len(errors)) == (True, False, 3)
    errors.clear()
    assert str(errors) == "'Diver' is valid."


def test_contexts():
    subject = model(
        check("a", present()),
        check("b", present(), on="init"),
        check("c", present(), on=["internal", "confluent"]),
        a=None,
        b=None,
        c=None,
    )
    found = {
        c: "".join(verify(subject, c).messages) for c in (None, "init", "external", "confluent")
    }
    assert found == {None: "a", "init": "ab", "external": "a", "confluent": "ac"}
    with pytest.raises(ValueError, match="unknown context 'initialization'"):
        verify(subject, "initialization")


def test_a_strict_check_raises_only_for_its_own_failure():
    checks = check("a", present()), check("b", present(), strict=True), check("c", present())
    assert list(verify(model(*checks, a=None, b=1, c=None)).messages) == ["a", "c"]
    with pytest.raises(StrictVerificationFailed) as caught:
        verify(model(*checks, a=None, b="", c=None, name="nav"), "internal")
    expected = (
        "'nav' is invalid (context: 'internal' transition). "
        """Errors: ["'a' can't be None", "'b' can't be empty"]"""
    )
    assert str(caught.value) == expected
    assert str(pickle.loads(pickle.dumps(caught.value)).errors) == expected


class Even:
    def check_each(self, model, attribute, value, errors):
        if value % 2:
            errors.add(attribute, "must be even")


class Ordered:
    def check(self, model, errors):
        if model.a > model.b:
            errors.add(None, "a is above b")


@pytest.mark.parametrize(
    ("each", "whole"),
    [(Even, Ordered), (Even(), Ordered()), (Even().check_each, Ordered().check)],
    ids=["class", "object", "function"],
)
def test_custom_checkers(each, whole):
    subject = model(check_with(whole), check("a", "b", each), a=4, b=3)
    assert verify(subject).full_messages == ["a is above b", "'b' must be even"]


def test_a_checker_that_answers_is_not_a_pass():
    with pytest.raises(TypeError, match="returned False"):
        verify(model(check_with(lambda model, errors: False)))


def test_a_violation_keeps_the_value_that_it_saw():
    subject = model(check("jobs", present()), jobs=[])
    [violation] = verify(subject)
    subject.jobs.append(1)
    assert violation.value == []


def test_checks_are_inherited_once_and_in_order():
    @check("a", present())
    @check("b", number(ge=0), on="init", allow_none=True, strict=True)
    class Base: ...

    @check_with(Ordered)
    class Left(Base): ...

    @monitor(always("a"))
    class Right(Base): ...

    class Both(Left, Right): ...

    @check("c", Even)
    @clear_checks
    class Fresh(Left): ...

    class Mixed(Fresh, Right): ...

    base = ["a: present()", "b: number(ge=0) or None on init (strict)"]
    assert list_checks(Base) == base
    assert list_checks(Both) == [*base, "always(a)", "Ordered"]
    assert list_checks(Fresh) == ["c: Even"]
    assert list_checks(Mixed) == [*base, "always(a)", "c: Even"]


def test_declaring_leaves_the_class_as_it_was():
    class Plain:
        def turn(self): ...

    before = dict(vars(Plain))
    assert monitor(always("x"))(check("x", number())(Plain)) is Plain
    assert dict(vars(Plain)) == before | {"__riata_checks__": Plain.__riata_checks__}
    assert Plain.__bases__ == (object,)


def lazy_checker(model, errors):
    yield


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: number(gte=0), "gte"),
        (lambda: number(ge="0"), "ge must be a number"),
        (lambda: number(lt=math.nan), "lt must be a number"),
        (lambda: number(positive=1), "positive must be True or False"),
        (lambda: check("x"), "needs an attribute and a rule"),
        (lambda: check(present()), "needs an attribute and a rule"),
        (lambda: check("x", number), r"number must take the arguments \(model, attribute"),
        (lambda: check("x", 5), "5 is not a checker"),
        (lambda: check("x", Ordered), "named check_each"),
        (lambda: check("x[0]", present()), "not an attribute's name"),
        (lambda: check("x", present(), allow_nil=True), "allow_nil"),
        (lambda: check("x", present(), strict="no"), "strict must be True or False"),
        (lambda: check("x", present(), on=()), "names no context"),
        (lambda: model(check("x", present(), on="interal")), "Did you mean 'internal'"),
        (lambda: model(check("x", present(), on=3)), "a context is a string"),
        (lambda: check("x", present())(len), "declared on a class"),
        (lambda: check_with(lambda model: None), r"\(model, errors\)"),
        (lambda: check_with(lazy_checker), "not a generator"),
        (lambda: check("check_each", present())(Even), "Even.check_each is a method"),
        (lambda: runtime.list_checks(Even()), "declared on a class"),
        (lambda: runtime.clear_checks(Even()), "declared on a class"),
        (lambda: verify(Even), "not the class Even"),
    ],
)
def test_a_slip_is_refused_where_it_is_made(declare, message):
    with pytest.raises((TypeError, ValueError), match=message):
        declare()


def test_importing_loads_no_parser_solver_compiler_or_simulator():
    program = "import sys, riata.runtime; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    libraries = {"tree_sitter", "z3", "ziglang", "numpy", "click", "jinja2", "xdevs", "simpy"}
    assert not libraries & set(loaded)
    own = {name.split(".")[1] for name in loaded if name.startswith("riata.")}
    assert own == {"runtime", "core"}


def test_every_public_name_exists():
    assert all(getattr(runtime, name).__doc__ for name in dir(runtime))
    assert not hasattr(runtime, "Specification")
