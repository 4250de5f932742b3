"""One session of the JSON-RPC protocol, as a worker holds it."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from riata.apalache.checking import context_of
from riata.apalache.examples import Example
from riata.apalache.loading import Spec
from riata.apalache.outcomes import Outcome
from riata.apalache.servers import parameters, rpc
from riata.apalache.servers.labels import Labels
from riata.apalache.servers.parameters import invalid
from riata.apalache.servers.replies import described, internal
from riata.apalache.servers.rpc import Json, RpcError
from riata.apalache.values import encode
from riata.api.exploring import Explorer
from riata.core.diagnostics import RiataError
from riata.core.ir import Analysis, Level, Named
from riata.core.trace import Trace
from riata.core.values import Value
from riata.semantics.library import Host

_ENABLED = {True: "ENABLED", False: "DISABLED", None: "UNKNOWN"}
_HOLDS = {True: "SATISFIED", False: "VIOLATED", None: "UNKNOWN"}
_TRUTH = {True: "TRUE", False: "FALSE", None: "UNKNOWN"}


class Service(Explorer):
    """An explorer that asks Apalache's questions, and speaks JSON."""

    def __init__(self, folder: Path) -> None:
        self._host = Host(folder=folder, print=lambda _line: None)
        self._deadline = 0.0
        self._methods: dict[str, tuple[type[parameters.InSession], Callable[[Any], Json]]] = {
            "loadSpec": (parameters.LoadSpec, self._load_spec),
            "applyInOrder": (parameters.ApplyInOrder, self._apply_in_order),
            "assumeTransition": (parameters.AssumeTransition, self._assume_transition),
            "assumeState": (parameters.AssumeState, self._assume_equalities),
            "nextStep": (parameters.InSession, self._next_step),
            "checkInvariant": (parameters.CheckInvariant, self._check_invariant),
            "query": (parameters.Query, self._query),
            "nextModel": (parameters.OfOperator, self._next_model),
            "rollback": (parameters.OfSnapshot, self._rollback),
            "compact": (parameters.OfSnapshot, self._compact),
        }

    def answer(self, method: str, params: str, seconds: float) -> str:
        self._deadline = time.monotonic() + seconds
        try:
            return rpc.success(self._call(method, json.loads(params)))
        except RpcError as error:
            return rpc.failure(error)

    def _call(self, method: str, params: Json) -> Json:
        shape, carry_out = self._methods[method]
        given = parameters.read(params, shape)
        left = max(self._deadline - time.monotonic(), 0.001)
        self._timeout = min(given.timeout_sec or left, left)
        try:
            result = carry_out(given)
        except RpcError:
            raise
        except ValueError as error:
            raise invalid(str(error)) from None
        except RiataError as error:
            if method != "loadSpec":
                raise RpcError(rpc.INTERNAL, described(error.diagnostic)) from None
            (outcome := Outcome()).fail(error.diagnostic)
            message = f"Failed to load specification: {described(error.diagnostic)}"
            raise RpcError(outcome.code, message) from None
        except Exception as error:
            raise RpcError(rpc.INTERNAL, internal(error)) from None
        return result if method == "applyInOrder" else {"sessionId": given.session_id, **result}

    def _load_spec(self, params: parameters.LoadSpec) -> Json:
        self._spec = Spec(params.settings(), lambda _warning: None)
        self._context = context_of(self._spec)
        self._model = self._spec.model(params.exports)
        self._begin(self._model, None, semantics=self._spec.semantics, host=self._host)
        stepper = self._stepper
        labels = Labels(self._spec.flat.sources)

        def entries(pieces: Sequence[Named]) -> list[Json]:
            return [
                {"index": index, "labels": labels.of(piece.expr), "name": piece.name}
                for index, piece in enumerate(pieces)
            ]

        parts = {
            "initTransitions": entries(stepper.init_transitions),
            "nextTransitions": entries(stepper.next_transitions),
            "stateInvariants": entries(stepper.state_invariants),
            "actionInvariants": entries(stepper.action_invariants),
        }
        return {"snapshotId": 0, "specParameters": parts}

    def _apply_in_order(self, params: parameters.ApplyInOrder) -> Json:
        results = []
        for method, own in list(map(rpc.method_and_params, params.calls)):
            entry: Json = {"ok": False, "method": method, "result": None, "error": None}
            results.append(entry)
            try:
                if method not in rpc.STEPS:
                    message = f"Unsupported applyInOrder method: {method}"
                    raise RpcError(rpc.INVALID_REQUEST, message)
                result = self._call(method, own | {"sessionId": params.session_id})
            except RpcError as error:
                entry["error"] = error.json()
                break
            entry.update(ok=True, result=result)
        return {"calls": results}

    def _assume_transition(self, params: parameters.AssumeTransition) -> Json:
        index, check = params.transition_id, params.check_enabled
        is_enabled = self._stepper.assume_transition(index, check, self._timeout)
        return {**self._assumed(is_enabled), "transitionId": index}

    def _assume_equalities(self, params: parameters.AssumeState) -> Json:
        given = params.state()
        state = {self._spec.spelled(name): value for name, value in given.items()}
        check = params.check_enabled
        with self._before_the_step():
            is_enabled = self._stepper.assume_state(state, check, self._timeout)
        return self._assumed(is_enabled)

    @contextmanager
    def _before_the_step(self, applies: bool = True) -> Iterator[None]:
        """In this protocol, the state of an assumed transition is not the last until `nextStep`."""
        stepper = self._stepper
        pending = stepper.snapshot().pending
        stepper.restore(replace(stepper.snapshot(), pending=None if applies else pending))
        try:
            yield
        finally:
            stepper.restore(replace(stepper.snapshot(), pending=pending))

    def _assumed(self, is_enabled: bool | None) -> Json:
        return {"snapshotId": self.snapshot(), "status": _ENABLED[is_enabled]}

    def _next_step(self, _params: parameters.InSession) -> Json:
        self.step()
        return {"snapshotId": self.snapshot(), "newStepNo": self._stepper.steps}

    def _check_invariant(self, params: parameters.CheckInvariant) -> Json:
        stepper, index = self._stepper, params.invariant_id
        is_action = params.kind == "ACTION"
        count = len(stepper.action_invariants if is_action else stepper.state_invariants)
        is_early = stepper.steps + self._is_pending < 2 if is_action else not stepper.steps
        if is_early and 0 <= index < count:
            return {"invariantStatus": _HOLDS[True], "trace": None}
        with self._before_the_step(not is_action):
            holds, failure = stepper.find_failure(index, is_action, self._timeout)
        trace = self._itf(failure.trace, failure.constants) if failure else None
        return {"invariantStatus": _HOLDS[holds], "trace": trace}

    def _query(self, params: parameters.Query) -> Json:
        kinds = params.kinds
        trace = value = None
        if {"TRACE", "STATE"} & kinds:
            with self._before_the_step():
                trace = self._itf(self.trace(), self._stepper.constants(self._timeout))
        if "OPERATOR" in kinds:
            with self._operator(params) as name:
                value = self._encoded(name, self.value(name))
        return {
            "trace": trace if "TRACE" in kinds else None,
            "state": trace["states"][-1] if trace and "STATE" in kinds else None,
            "operatorValue": value,
        }

    def _next_model(self, params: parameters.OfOperator) -> Json:
        with self._operator(params) as name:
            old, has_old, has_next = self._stepper.next_model(name, self._timeout)
        value = self._encoded(name, old)
        return {"oldValue": value, "hasOld": _TRUTH[has_old], "hasNext": _TRUTH[has_next]}

    def _rollback(self, params: parameters.OfSnapshot) -> Json:
        self.rollback(snapshot := params.snapshot_id)
        return {"snapshotId": snapshot}

    def _compact(self, params: parameters.OfSnapshot) -> Json:
        saved = self._saved(snapshot := params.snapshot_id)
        if not self._stepper.compact(saved, self._timeout):
            raise RpcError(rpc.INTERNAL, "Cannot compact: the solver finds no execution")
        del self._snapshots[snapshot + 1 :]
        return {"snapshotId": self.snapshot()}

    @contextmanager
    def _operator(self, params: parameters.OfOperator) -> Iterator[str]:
        """Only one with primes is about the assumed transition."""
        if not params.operator:
            raise invalid("operator must be the name of one of the exports")
        name = self._spec.spelled(params.operator)
        exported = (each.expr for each in self._model.exports if each.name == name)
        with self._before_the_step(all(Analysis()[e].level < Level.ACTION for e in exported)):
            yield name

    def _encoded(self, name: str, value: Value | None) -> object:
        return None if value is None else encode(value, self._spec.type_of(name))

    def _itf(self, trace: Trace | None, constants: Mapping[str, Value]) -> Json | None:
        return Example(self._context, trace, constants).itf() if trace else None
