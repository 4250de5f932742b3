"""Build the search for one spec, run it, and read back how it ended."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from ctypes import c_uint32
from dataclasses import replace

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Effect
from riata.core.results import Stop
from riata.core.trace import Action
from riata.core.values import boolean, function
from riata.engines.common.job import Job
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options
from riata.engines.common.search import Halted
from riata.engines.compiled.build import Builder
from riata.engines.compiled.codegen.frames import unsupported
from riata.engines.compiled.lowering import Lowered
from riata.engines.compiled.machine import Builds, Machine, room_for_runs
from riata.engines.compiled.native import declare
from riata.engines.compiled.services import Services
from riata.semantics.evaluate import Cancelled, State
from riata.semantics.matching import UNIT, UNIT_TEXT
from riata.validation import events as event_limits
from riata.validation import tracking
from riata.validation.compiled import native
from riata.validation.compiled.answers import Answers
from riata.validation.compiled.encoding import OPEN, ORDERED, PARTLY
from riata.validation.compiled.formulas import Formulas
from riata.validation.compiled.native import Shown
from riata.validation.events import Event, Events
from riata.validation.logs import Cursor, Log, ready
from riata.validation.nearest import metered
from riata.validation.rules import Rules, random_choice_in
from riata.validation.searching import Breach, Ending, Explained, Start, Stuck, sampled
from riata.validation.stepping import Stepper
from riata.validation.tracking import ANYTHING, Cut, Failed, Node

HEAP_BYTES = 2 << 20
"""How much the values may grow before they are recycled, besides what is in use."""
_REPLAYING = 150_000
"""In calls and turns of loops: about a second. Earlier steps keep the names of their events."""

_Entry = tuple[int, ...]


class CompiledSearch:
    """`cancel` may be called from any thread. `run` needs a large stack."""

    def __init__(self, rules: Rules, stepper: Stepper, events: Events) -> None:
        self._rules, self._stepper, self._events = rules, stepper, events
        model = replace(rules.model, symmetry=None, view=None, possible=())
        self._job = Job(model, Options(workers=1), lambda line: None)
        self._job.host.replaying = True
        self._builder, self._limits = Builder(native.unit()), Limits(self._job.options)
        self._builds = Builds(self._builder, self._limits, eager=True)
        self._machine: Machine | None = None
        self._status = native.Status()
        self._handle: int | None = None
        self._cancelled = threading.Event()

    @property
    def accepted(self) -> int:
        return int(self._status.accepted)

    @property
    def waits_for_compiler(self) -> bool:
        return self._builder.is_running

    def build(self, logs: Sequence[Log]) -> None:
        job, rules, reader = self._job, self._rules, self._events.reader
        _require_repeatable(job)
        job.prepare()
        self._lib = declare(declare(self._builder.runtime()), native.SIGNATURES)
        services = Services(job, lambda parent: None)
        machine = self._machine = Machine(self._lib, services, 1, room_for_runs(self._limits))
        machine.intern_names(formula.expr for formula in job.formulas)
        word, named = machine.heap.word, filter(None, self._events.actions.copy())
        ahead = (name for log in logs for name in log.likely_actions())
        formulas = Formulas(job.evaluator, word, [*rules.hidden, *named, *ahead])
        program, variables = formulas.program(), len(job.model.variables)
        machine.lay_out(job, Lowered((), frozenset()), program, formulas.arity + variables)
        hidden = (route for name in rules.hidden for route in formulas.routes.through(name))
        settings = native.Settings(
            logs=len(logs),
            arity=formulas.arity,
            trackers=1 + bool(job.model.invariants),
            max_states=min(rules.max_states, 1 << 62),
            max_hidden=min(rules.max_hidden, 1 << 62),
            window=tracking.WINDOW,
            max_window=tracking.MAX_WINDOW,
            max_stored=tracking.MAX_STORED,
            effort=tracking.EFFORT,
            max_line=event_limits.MAX_LINE,
            heap_bytes=HEAP_BYTES,
            hidden=word(tuple(formulas.numbers[route] for route in hidden)),
            likely=word(function(dict(reader.likely.items()))),
            null=0 if reader.null is None else word(reader.read(reader.null)),
            open=word(OPEN),
            open_text=word(self._events.open_text or OPEN),
            ordered=word(frozenset([ORDERED])),
            partly=word(frozenset([PARTLY])),
            unit=word(UNIT),
            unit_text=word(UNIT_TEXT),
        )
        answers = self._answers = Answers(
            rules, self._stepper, self._events, formulas, machine.heap
        )
        answers.logs, answers.position, self._status = logs, self, answers.status
        self._logs, self._heap = logs, machine.heap
        self._handle = self._lib.riata_validation_open(
            machine.run, settings, self._status, answers.callback
        )
        if not self._handle:
            raise Halted(Stop.MEMORY)
        self._builds.start(program, [machine])
        if self._cancelled.is_set():
            raise Cancelled

    def run(self, start: Start, is_hasty: bool) -> Ending:
        assert self._machine
        status, self._start = self._status, start
        status.accepted = sum(map(bool, start.lines))
        layers = zip(map(boolean, start.overflowed), start.states, strict=True)
        given = self._heap.word((start.lines, *((cut, *states) for cut, states in layers)))
        ending = self._lib.riata_validate(self._handle, given, is_hasty)
        if raised := self._answers.raised:
            if isinstance(raised, Failed):
                raised.node = self._ends(Shown.AT_HAND)[0]
            raise raised
        self._machine.raise_if_halted()
        if ending == native.Ending.EXPLAINED:
            return Explained(*self._ends(Shown.LAST_NODE))
        if ending == native.Ending.BREACH:
            ends = self._ends(Shown.LAST_NODE)[0], self._ends(Shown.REFUSED)[0]
            event = self._event(status.log, status.line)
            return Breach(event, *ends, self._cut(), bool(status.has_skipped))
        assert ending == native.Ending.STUCK
        sources = self._ends(Shown.SOURCE, sampled(status.sources))
        for source in sources:
            self._confirm_stuck(source)
        return Stuck(sources, status.sources, self._cut(), bool(status.has_skipped))

    def unfinished(self) -> Stuck | None:
        """As `Search.unfinished`."""
        count = max(self._status.sources - 1, 0)
        sources = self._ends(Shown.SOURCE, sampled(count))
        return Stuck(sources, count, None, False) if sources else None

    def cancel(self) -> None:
        self._cancelled.set()
        self._job.evaluator.cancel_token.cancel()
        self._builder.cancel()
        if self._machine:
            self._machine.stop()

    def close(self) -> None:
        self._builds.close()
        if self._handle:
            self._lib.riata_validation_close(self._handle)
        if self._machine:
            self._machine.close()

    def node_at_hand(self) -> Node:
        (entry,) = self._path(Shown.AT_HAND, 0, 1)
        return Node(self._state(entry), level=entry[native.LEVEL])

    def event_at_hand(self) -> Event:
        return self._event(*divmod(self._lib.riata_validation_event(self._handle), 1 << 32))

    def _event(self, log: int, line: int) -> Event:
        event = self._logs[log].event_at(line)
        assert event
        return event

    def _cut(self) -> Cut | None:
        cut = self._status.cut
        if not cut.bound:
            return None
        event = self._logs[cut.log].blank_at(cut.line) if cut.line else self._start.event
        return Cut(native.Bound(cut.bound).name.lower(), (event or ANYTHING).where)

    def _state(self, entry: _Entry) -> State:
        return tuple(map(self._heap.value, entry[native.WORDS : -len(self._logs)]))

    def _path(self, which: Shown, index: int, most: int) -> list[_Entry]:
        size = native.WORDS + len(self._rules.model.variables) + len(self._logs)
        words = (c_uint32 * (size * most))()
        length = self._lib.riata_validation_path(self._handle, which, index, most, words)
        return [tuple(words[i * size : (i + 1) * size]) for i in reversed(range(length))]

    def _ends(self, which: Shown, indices: Iterable[int] = (0,)) -> list[Node]:
        """States with the ways to them. The evaluator repeats the last steps, and names them."""
        made: dict[tuple[Node | None, _Entry], Node] = {}
        ends = []
        for index in indices:
            node = None
            for entry in self._path(which, index, tracking.WINDOW):
                node = made[node, entry] = made.get((node, entry)) or self._node(node, entry)
            assert node
            ends.append(node)
        with suppress(Cancelled), metered(self._stepper, _REPLAYING):
            for node in dict.fromkeys(node for end in ends for node in reversed(end.path())):
                node.action = self._replayed(node)
        return ends

    def _node(self, parent: Node | None, entry: _Entry) -> Node:
        log, lines, level = entry[native.LOG], entry[-len(self._logs) :], entry[native.LEVEL]
        event = self._start.event if level == 1 else None
        if log != native.HIDDEN_STEP:
            event = self._event(log, lines[log]) if parent else self._logs[log].blank_at(lines[log])
        rests = zip(self._logs, lines, strict=True)
        progress = tuple(Cursor.over(each.events_after(n, lambda: False)) for each, n in rests)
        return Node(
            self._state(entry), event.called if event else None, parent, event, level, progress
        )

    def _replayed(self, node: Node) -> Action | None:
        stepper, parent, event, taken = (
            self._stepper,
            node.parent,
            node.event,
            list[Action | None](),
        )
        may_stutter = event and self._rules.may_stutter(event.action, len(event.args))
        if parent is None or (may_stutter and node.state == parent.state):
            return None

        def found(after: State, action: Action | None) -> bool:
            taken.append(action)
            return after == node.state

        guide = replace(event or ANYTHING, state=dict(enumerate(node.state)))
        routes = stepper.routes_of(event) if event else stepper.hidden_routes(self._rules.hidden)
        is_taken = any(stepper.steps(r, parent.state, parent.level, guide, found) for r in routes)
        if not is_taken or (event and not event.allows(node.state)):
            raise _disagreement(
                f"takes no such step at {(event or parent.event or ANYTHING).where}"
            )
        return taken[-1]

    def _confirm_stuck(self, source: Node) -> None:
        stepper = self._stepper
        for event, _ in ready(source.progress):
            for route in stepper.routes_of(event):
                if stepper.steps(route, source.state, source.level, event, lambda *_: True):
                    raise _disagreement(f"finds a step for {event.where}")


def _require_repeatable(job: Job) -> None:
    """Both engines must take the same steps, and in whatever order."""
    model = job.model
    for formula in filter(None, (model.next, *(each.expr for each in model.invariants))):
        if choice := random_choice_in(model):
            raise unsupported(f"{choice.operator.name} would draw other values", choice.span)
        if job.evaluator.analysis[formula].effect > Effect.VARIES:
            raise unsupported("it uses registers, or writes, in the steps of a log", formula.span)


def _disagreement(what: str) -> RiataError:
    message = f"the engines disagree: the evaluator {what}"
    advice = "this is a fault in Riata; please report it, and use --engine interpreted meanwhile"
    return RiataError(Diagnostic("internal", message, help=advice, stage=Stage.INTERNAL))
