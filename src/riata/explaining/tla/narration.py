"""Tell a proof as a few facts, summing up the parts of it that are too wide to list."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from riata.core.explanations import Operator
from riata.core.ir import Binder, Enabled, Fairness, Level
from riata.core.values import Value
from riata.explaining.tla.facts import Fact, facts_of, listed, shown
from riata.explaining.tla.places import Aspect, Places, Use, differences
from riata.explaining.tla.proofs import OVER_TIME, Proof
from riata.explaining.tla.source import cut, with_values
from riata.explaining.tla.story.wording import COUNTER

_MOST_FACTS = 4


def spine(proof: Proof) -> list[Proof]:
    """The way down to the one part that fails: a conjunct, a witness, a step or a consequent."""
    way = [proof]
    while proof.reasons and not proof.value and not isinstance(proof.term.expr, Fairness):
        operator = proof.term.operator
        if operator not in (Operator.SAME, Operator.AND, Operator.ALWAYS, Operator.IMPLIES):
            break
        way.append(proof := proof.reasons[-1])
    return way


class Narrator:
    def __init__(self, places: Places) -> None:
        self._places = places

    def facts(self, proof: Proof) -> list[Fact]:
        """The few that tell most."""
        found = _merged(self._facts(proof, set(spine(proof))))
        if not found:  # No variable is to blame.
            found = [fact for atom in proof.atoms()[-2:] for fact in facts_of(atom, self._places)]
        found = [fact for fact in found if not fact.is_minor] or found
        found = found or [_summed(proof, cut(proof.text))]
        if len(found) > _MOST_FACTS:  # Premises come first, and the point last.
            found = [*found[: _MOST_FACTS // 2], *found[-_MOST_FACTS // 2 :]]
        return found

    def _facts(self, proof: Proof, main: set[Proof]) -> list[Fact]:
        term = proof.term
        term.behaviour.meter.check()
        if term.level is Level.CONSTANT and not term.drawn:
            return []
        if proof.is_atom:
            return self._of_atom(proof, main)
        if isinstance(term.expr, Fairness) and not proof.value:
            often = "again and again" if term.expr.strong else "throughout the loop"
            action = cut(with_values(term.behaviour, term.site(0).part(term.expr.action)))
            return [Fact((proof,), (), f"{action} is enabled {often}, but is never taken")]
        if isinstance(term.expr, Enabled):
            action = cut(with_values(term.behaviour, term.site(0).part(term.expr.action)))
            state = "enabled" if proof.value else "disabled"
            why = self._facts(proof.reasons[0], main) if proof in main and not proof.value else []
            return [*why, Fact((proof,), (), f"{action} is {state}", link="so" if why else "and")]
        if term.operator in OVER_TIME:
            return self._over_time(proof, main)
        groups = [self._facts(reason, main) for reason in proof.reasons]
        if term.level is Level.TEMPORAL:
            groups = [
                _dated(group, reason) for group, reason in zip(groups, proof.reasons, strict=True)
            ]
        if term.operator is Operator.IMPLIES and not proof.value and all(groups):
            groups[1][0] = replace(groups[1][0], link="but")
        found = _merged([fact for group in groups for fact in group])
        telling = sum(not fact.is_minor for fact in found)
        if term.is_quantifier and proof.value is (term.operator is Operator.AND):
            return self._of_all(proof, groups)
        # Why a definition is false is more often the point than why a premise is true.
        if telling > (2 if proof.value else _MOST_FACTS) and proof not in main and term.label:
            return [_summed(proof, term.label)]
        return found

    def _of_atom(self, proof: Proof, main: set[Proof]) -> list[Fact]:
        found = facts_of(proof, self._places)
        if proof.term.level is Level.CONSTANT and proof not in main:
            # It is about a witness, which is shown whole.
            return [replace(fact, is_minor=True) for fact in found]
        return found

    def _of_all(self, proof: Proof, groups: list[list[Fact]]) -> list[Fact]:
        """A quantifier for which every instance counts."""
        term, expr = proof.term, proof.term.expr
        assert isinstance(expr, Binder)
        ranges = len(term.varying)
        if ranges and len(groups) == ranges:
            return [fact for group in groups for fact in group]
        found = _merged([fact for group in groups[ranges:] for fact in group])
        if 0 < len(found) <= 2 and not ranges and not any(fact.is_minor for fact in found):
            return found
        site = term.site(proof.step)
        bounds = []
        for bound in expr.bounds:
            assert bound.domain
            name = f"<<{', '.join(part.name for part in bound.parts)}>>"
            within = cut(with_values(term.behaviour, site.part(bound.domain)), 40)
            bounds.append(f"{name if bound.parts else bound.local.name} in {within}")
        body = cut(with_values(term.behaviour, site.part(expr.body)), 100)
        clause = f"{'every' if proof.value else 'no'} {' and '.join(bounds)} satisfies {body}"
        return [Fact((proof,), (), clause, is_minor=not groups and proof.value)]

    def _over_time(self, proof: Proof, main: set[Proof]) -> list[Fact]:
        loop, bodies = proof.term.behaviour.loop, list(_bodies(proof))
        if proof.value is (proof.term.operator is Operator.EVENTUALLY):
            return _dated(self._facts(bodies[0], main), bodies[0])
        assert loop is not None
        if bodies[0].term.level is Level.TEMPORAL:
            found = self._facts(next(body for body in bodies if body.step == loop), main)
            if loop == proof.term.behaviour.last:
                return [replace(fact, when=f" from step {loop} on") for fact in found]
            return [
                replace(fact, when=f"{fact.when} in every pass through the loop")
                if fact.when.startswith(" at")
                else fact
                for fact in found
            ]
        start = min(proof.step, loop)
        when = f" from step {start} on" if start else " throughout"
        head = proof.term.behaviour.peel(bodies[0].term.site(bodies[0].step))
        if head.operator == "<<A>>_v" and not proof.value:
            action = cut(with_values(proof.term.behaviour, head.operands[0]))
            return [Fact((proof,), (), f"{action} is never taken", when=when * bool(start))]
        first = self._facts(bodies[0], set())
        said = [fact.words() for fact in first]
        if len(first) == 1 and all(
            [f.words() for f in self._facts(b, set())] == said for b in bodies[1:]
        ):
            return [replace(fact, when=when) for fact in first]
        text = cut(bodies[0].term.label or bodies[0].text, 100)
        if proof.value:
            return [Fact((proof,), (), f"{text} holds", when=when)]
        last = self.facts(bodies[-1])
        note = f"At step {bodies[-1].step}, for one, {told(last)}."
        if loop == bodies[-1].step:
            note = f"From step {loop} on, {told(last)}."
        return [Fact((proof,), (), f"{text} never holds", when=when * bool(start), note=note)]

    def writer(self, facts: list[Fact], now: int) -> str | None:
        """Which action last wrote something that the facts rest on."""
        places, uses = self._places, _uses(facts)
        if not uses:
            return None
        data = [use for use in uses if use.variable != COUNTER and places.written(use)]
        use = max(reversed(data or uses), key=places.written)
        name = places.text(use)
        alone = len(facts) == 1 and facts[0].subjects == (name,)
        if not places.written(use):
            if not use.step:
                return None
            if len(set(map(places.text, uses))) > 1:
                return "none of that has changed since the initial state"
            if use.ask.aspect is not Aspect.VALUE:
                return "that has been so since the initial state"
            return f"{'it' if alone else name} has not changed since the initial state"
        if use.ask.aspect is Aspect.MEMBER:
            return self._moved(use, facts) + self._by(use, now)
        is_collection = isinstance(places.value(use), frozenset | tuple) and not alone
        said = f"{'it' if alone else name} was {'last changed' if is_collection else 'set'}"
        said += self._by(use, now)
        # A premise may be what changed last, while the blame lies with an earlier action.
        point = max(_uses(facts[-1:]), key=places.written, default=use)
        is_earlier = 0 < places.written(point) < places.written(use)
        if is_earlier and point.ask.aspect is Aspect.VALUE and any(f.link == "but" for f in facts):
            said += f", and {places.text(point)}{self._by(point, now)}"
        return said

    def _by(self, use: Use, now: int) -> str:
        read = self._places.read(use)
        by = f" by {read.action}" if read.action else ""
        return by if by and read.written == now else f"{by} at step {read.written}"

    def _moved(self, use: Use, facts: list[Fact]) -> str:
        element, name = shown(use.ask.element), self._places.text(use)
        if not use.ask.answer(self._places.whole(use)):
            return f"{element} was removed from {name}"
        if len(facts) == 1 and facts[0].value == f"{name} contains {element}":
            return "it was added"
        witnesses = (subject.partition(" = ") for fact in facts for subject in fact.subjects)
        element = next((witness for witness, _, value in witnesses if value == element), element)
        return f"{element} was added to {name}"

    def changes(self, uses: Iterable[Use]) -> str:
        """What a step does to the parts that are read primed."""
        places, told = self._places, {}
        for use in filter(places.changes, uses):
            old, new = places.value(places.before(use)), places.value(use)
            narrow = use
            if use.ask.aspect is Aspect.VALUE and old is not None and new is not None:
                narrow = use._replace(ask=next(differences(old, new)).under(*use.ask.path))
                old, new = places.value(places.before(narrow)), places.value(narrow)
            name, element = places.text(narrow), shown(narrow.ask.element)
            if narrow.ask.aspect is not Aspect.MEMBER:
                told[name] = f"changes {name} from {shown(old)} to {shown(new)}"
            elif narrow.ask.answer(places.whole(use)):
                told[name] = f"adds {element} to {name}"
            else:
                told[name] = f"removes {element} from {name}"
        first, *rest = list(told.values())[:3] or [""]
        if all(each.startswith("changes ") for each in (first, *rest)):
            rest = [each.removeprefix("changes ") for each in rest]
        return listed([first, *rest])


def told(facts: list[Fact], with_tails: bool = True, after_but: bool = False) -> str:
    """The facts as one clause, with at most one `but`."""
    links, text = [fact.link for fact in facts[1:]], facts[0].words(with_tails) if facts else ""
    if links == ["while"] and not after_but:
        links = ["but"]
    for index, (before, fact) in enumerate(pairwise(facts)):
        link = "and" if links[index] == "but" and after_but else links[index]
        after_but |= link == "but"
        is_long = bool(before.tail * with_tails or before.when) or len(before.subjects) > 1
        is_long |= len(before.words()) > 48
        if link == "and" and links[index + 1 : index + 2] == ["and"]:
            text += ", "
        elif is_long or link == "so" or (link == "but" and len(facts) > 2):
            text += f", {link} "
        else:
            text += f" {link} "
        text += fact.words(with_tails)
    return text


def witnesses(proofs: Iterable[Proof], said: str = "") -> str:
    """` (i = 1, j = 2)`. Those that have been `said` are left out."""
    values: dict[str, set[Value]] = {}
    for proof in proofs:
        for name, value in proof.term.witnesses:
            values.setdefault(name, set()).add(value)
    pairs = [f"{name} = {shown(*found)}" for name, found in values.items() if len(found) == 1]
    pairs = [pair for pair in pairs if len(set(pair.split(" = "))) > 1]
    pairs = [
        pair for pair in pairs if not re.search(rf"\b{re.escape(pair)}( is| are| and|,) ", said)
    ]
    return f" ({', '.join(pairs)})" if pairs else ""


def _uses(facts: list[Fact]) -> list[Use]:
    """Those that the facts name, if they name any."""
    proofs = [proof for fact in facts for proof in fact.proofs]
    named = [use for proof in proofs if proof.is_atom for use in proof.uses]
    return named or [use for proof in proofs for atom in proof.atoms() for use in atom.uses]


def _summed(proof: Proof, label: str) -> Fact:
    return Fact((proof,), (), f"{label} {'holds' if proof.value else 'does not hold'}")


def _bodies(proof: Proof) -> Iterator[Proof]:
    """The proofs of the operand of `[]` or `<>`, at each step that counts."""
    pending = [proof]
    while pending:
        for reason in pending.pop().reasons:
            if reason.term is proof.term:
                pending.append(reason)
            else:
                yield reason


def _dated(facts: list[Fact], proof: Proof) -> list[Fact]:
    if proof.term.level is Level.TEMPORAL:
        return facts
    return [replace(fact, when=f" at step {proof.step}") for fact in facts]


def _merged(facts: list[Fact]) -> list[Fact]:
    """Each fact once, and equal parts of one variable together."""
    merged: dict[tuple[str, str, str, str], Fact] = {}
    for fact in facts:
        indexed = re.match(r"\w+\[", fact.subjects[0]) if fact.subjects else None
        key = indexed[0] if indexed else "", fact.value, fact.tail, fact.when
        if known := merged.get(key):
            subjects = tuple(dict.fromkeys(known.subjects + fact.subjects))
            minor = known.is_minor and fact.is_minor
            fact = replace(
                known, proofs=known.proofs + fact.proofs, subjects=subjects, is_minor=minor
            )
        merged[key] = fact
    return list(merged.values())
