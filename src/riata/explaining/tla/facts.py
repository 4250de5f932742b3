"""What one atom's value says about the state, in words."""

from __future__ import annotations

from dataclasses import dataclass, replace

from riata.core.ir import Record
from riata.core.values import Boolean, Function, Value, brief
from riata.explaining.tla.behaviour import Site
from riata.explaining.tla.membership_failures import MembershipFailure, misfits, stray
from riata.explaining.tla.places import Ask, Aspect, Places, descend, differences, place_of
from riata.explaining.tla.proofs import Proof
from riata.explaining.tla.reads import MIRRORED
from riata.explaining.tla.source import cut, with_values, written
from riata.semantics.library import sets
from riata.semantics.library.operands import integer

_WIDTH = 72
_RELATIONS = {"<": "less than", ">": "more than", "<=": "at most", ">=": "at least"}
_OPPOSITES = {"<": "not less than", ">": "not more than", "<=": "more than", ">=": "less than"}


@dataclass(frozen=True)
class Fact:
    """`subjects` are `value`; or if there are no subjects, `value` is the whole clause."""

    proofs: tuple[Proof, ...]
    subjects: tuple[str, ...]
    value: str
    tail: str = ""
    """How that bears on the atom, such as `, not 3`."""
    when: str = ""
    link: str = "and"
    """The word that joins it to the fact before."""
    is_minor: bool = False
    note: str = ""
    """A sentence with the details that the clause sums up."""

    def words(self, with_tail: bool = True) -> str:
        verb = ("", " is ", " are both ", " are all ")[min(len(self.subjects), 3)]
        tail = self.tail + "," * bool(self.when) if self.tail and with_tail else ""
        return f"{listed(self.subjects)}{verb}{self.value}{tail}{self.when}"


def listed(items: tuple[str, ...] | list[str], most: int = 4) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} and {items[-1]}"


def shown(value: Value | None) -> str:
    return "missing" if value is None else brief(value, _WIDTH)


def facts_of(atom: Proof, places: Places) -> list[Fact]:
    return _Wording(atom, places).facts()


class _Wording:
    def __init__(self, atom: Proof, places: Places) -> None:
        self._atom, self._places, self._behaviour = atom, places, atom.term.behaviour

    def _is(self, subject: str, value: Value | None, tail: str = "") -> Fact:
        if subject == shown(value) and tail.startswith(", which "):
            return self._says(subject + tail.removeprefix(", which"))
        return Fact((self._atom,), (subject,), shown(value), tail)

    def _says(self, clause: str, tail: str = "") -> Fact:
        return Fact((self._atom,), (), clause, tail)

    def _name(self, site: Site, path: tuple[Value, ...] = ()) -> str:
        if place := place_of(self._behaviour, site):
            variable, keys, primed = place
            return variable + "'" * primed + self._places.selectors((*keys, *path))
        text = with_values(self._behaviour, site)
        primed = site.is_primed and not self._behaviour.is_constant(site)
        if (path or primed) and not text.replace(".", "").isidentifier():
            text = f"({text})"
        return cut(text) + "'" * primed + self._places.selectors(path)

    def _named_value(self, site: Site) -> str:
        name, value = self._name(site), shown(self._behaviour.value(site))
        return value if name == value else f"{name} ({value})"

    def _is_fixed(self, site: Site) -> bool:
        """Whether it is the standard against which the other side is measured."""
        if not self._behaviour.is_constant(site):
            return False
        return not (self._atom.term.drawn and self._behaviour.eval.analysis[site.expr].free)

    def facts(self) -> list[Fact]:
        atom = self._atom
        site = atom.term.site(atom.step)
        if atom.term.is_range:
            value = self._behaviour.eval.described.description(*site)
            empty = sets.size(value) == 0
            site = site.operands[0] if empty and site.operator == "DOMAIN" else site
            return [Fact((atom,), (self._name(site),), "empty" if empty else shown(value))]
        if atom.term.is_solved:
            some = "some" if atom.value else "no"
            return [self._says(f"{some} next state satisfies {cut(atom.text)}")]
        if atom.text == "FALSE":
            return [self._says("it comes down to FALSE")]
        if place_of(self._behaviour, site):
            return [self._is(self._name(site), self._behaviour.value(site))]
        found = self._by_operator(site)
        found = found or [self._says(f"{cut(atom.text)} is {str(atom.value).lower()}")]
        if (
            self._atom.term.is_made
            or site.operator == "UNCHANGED"
            or not (grounds := self._grounds(found))
        ):
            return found
        return [*grounds, replace(found[0], link="so"), *found[1:]]

    def _grounds(self, found: list[Fact]) -> list[Fact]:
        """The few values from which the facts are computed, unless they already give them."""
        uses, places = self._atom.uses, self._places
        if len(uses) > 3 or any(use.ask.aspect is not Aspect.VALUE for use in uses):
            return []
        names = [u.variable + "'" * u.primed + places.selectors(u.ask.path) for u in uses]
        said = " ".join(fact.words() for fact in found)
        told = {subject for fact in found for subject in fact.subjects}
        if any(n in told or f"{n} (" in said or f"{n} contains" in said for n in names):
            return []
        grounds = [self._is(name, places.value(use)) for name, use in zip(names, uses, strict=True)]
        return grounds if all(len(fact.value) < _WIDTH / 2 for fact in grounds) else []

    def _by_operator(self, site: Site) -> list[Fact]:
        args, truth = site.operands, self._atom.value
        match site.operator:
            case "=" | "#":
                return self._equation(*sorted(args, key=self._is_fixed))
            case "UNCHANGED" if not truth:
                changed = [use for use in self._atom.uses if self._places.changes(use)]
                return [self._says(f"{self._places.text(use)} changes") for use in changed[:1]]
            case "UNCHANGED":
                return [self._says(f"{self._name(args[0])} stays the same")]
            case "\\in" | "\\notin":
                return [self._membership(args[0], args[1], truth is (site.operator == "\\in"))]
            case "\\subseteq" if not truth:
                subset = self._behaviour.value(args[0])
                if type(subset) is not frozenset:
                    return []
                misfit = stray(self._behaviour, subset, args[1])
                if self._is_fixed(args[0]):
                    return [self._says(f"{self._name(args[1])} lacks {shown(misfit.value)}")]
                return [self._misfit(args[0], misfit)]
            case name if name in _RELATIONS:
                if self._is_fixed(args[0]) and not self._is_fixed(args[1]):
                    name, args = MIRRORED[name], args[::-1]
                relation = (_RELATIONS if truth else _OPPOSITES)[name]
                return [self._comparison(args[0], args[1], relation)]
        return []

    def _comparison(self, left: Site, right: Site, relation: str) -> Fact:
        value = integer(self._behaviour.value(left))
        return self._is(
            self._name(left), value, f", which is {relation} {self._named_value(right)}"
        )

    def _equation(self, left: Site, right: Site) -> list[Fact]:
        ours, theirs = self._behaviour.value(left), self._behaviour.value(right)
        if self._name(left) == shown(ours) and self._name(right) != shown(theirs):
            left, right, ours, theirs = right, left, theirs, ours
        if self._name(left) == shown(ours):  # Two bound names, whose values are given beside.
            texts = [written(each.expr) for each in (left, right)]
            relation = "is" if ours == theirs else "is not"
            return [replace(self._says(f" {relation} ".join(texts)), is_minor=ours == theirs)]
        fixed = self._is_fixed(right) or self._name(right) == shown(theirs)
        if ours == theirs:
            names = (self._name(left), *([] if fixed else [self._name(right)]))
            return [Fact((self._atom,), names, shown(ours))]
        ask = next(differences(ours, theirs))
        names = self._name(left, ask.path), self._name(right, ask.path)
        values = [descend(whole, ask.path) for whole in (ours, theirs)]
        if ask.aspect is Aspect.MEMBER and (not fixed or len(shown(values[0])) >= _WIDTH):
            has, lacks = names if ask.answer(ours) else names[::-1]
            return [self._says(f"{has} contains {shown(ask.element)} but {lacks} does not")]
        if fixed:
            is_plain = all(isinstance(each, Boolean) for each in values)
            return [self._is(names[0], values[0], "" if is_plain else f", not {shown(values[1])}")]
        return [self._is(names[0], values[0]), replace(self._is(names[1], values[1]), link="while")]

    def _membership(self, left: Site, right: Site, inside: bool) -> Fact:
        behaviour, value = self._behaviour, self._behaviour.value(left)
        if behaviour.is_constant(left) and not behaviour.is_constant(right):
            if not (self._atom.term.is_made and inside):
                verb = "contains" if inside else "does not contain"
                return self._says(f"{self._name(right)} {verb} {shown(value)}")
            witness = self._atom.text.partition(" \\in ")[0]
            fact = Fact((self._atom,), (f"{witness} = {shown(value)}",), f"in {self._name(right)}")
            # That a witness is in DOMAIN f, or in 1..Len(s), goes without saying.
            return replace(fact, is_minor=not place_of(behaviour, right))
        if inside:
            return self._is(self._name(left), value, f", which is in {self._name(right)}")
        return self._misfit(left, misfits(behaviour, value, right)[0])

    def _misfit(self, subject: Site, misfit: MembershipFailure) -> Fact:
        name = self._name(subject, misfit.ask.path)
        if misfit.inner is None:
            return self._is(name, misfit.value, f", which {self._fault(misfit)}")
        inner = misfit.inner
        tail = f", which {self._fault(inner)}"
        if inner.ask.path:
            part = self._places.selectors(inner.ask.path).removeprefix(".")
            tail = f", whose {part} is {shown(inner.value)}{tail}"
            if inner.inner:
                tail = f", whose {part} contains {shown(inner.value)}, which {self._fault(inner)}"
        return self._says(f"{name} contains {shown(misfit.value)}", tail)

    def _fault(self, misfit: MembershipFailure) -> str:
        wanted, value = self._behaviour.peel(misfit.wanted), misfit.value
        if misfit.ask.aspect is Aspect.DOMAIN and isinstance(value, tuple | Function):
            keys = sets.domain(value)
            if isinstance(wanted.expr, Record):
                names = frozenset(wanted.expr.names)
                odd = next(differences(keys, names), Ask()).element
                return f"{'has the extra' if odd in keys else 'lacks the'} field {odd}"
            if wanted.operator == "[S -> T]":
                return f"has the domain {shown(keys)}, not {self._name(wanted.operands[0])}"
        return f"is not in {self._name(misfit.wanted)}"
