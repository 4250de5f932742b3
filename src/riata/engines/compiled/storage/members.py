"""The actors of a search on Ray: one on each node that has a CPU to give."""

from __future__ import annotations

import pickle
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.text import count
from riata.engines.common.job import Job
from riata.engines.common.ray_connection import refusal
from riata.engines.common.search import Halted
from riata.engines.common.shipping import VERSION, shipped
from riata.engines.compiled.storage.node import Node, NodeFailure
from riata.semantics.evaluate import Cancelled

_TICK = 0.05
_FIRST_PATIENCE, _PATIENCE = 12.0, 2.0
"""Seconds until a node is asked for half as many CPUs. At first a job may still be leaving it."""
_LONGEST_WAIT = 20.0
"""For any node at all to have a CPU."""


class Lost(Exception):
    """An actor has died, or its node has."""


class _Place(NamedTuple):
    name: str
    cpus: int
    group: Any


class Members:
    def __init__(self, ray: Any, job: Job, notify: Callable[[str], None], stopped: threading.Event):
        self._ray, self._job, self._notify, self._stopped = ray, job, notify, stopped
        self._orders = shipped(job)
        self.actors: list[Any] = []
        self.cpus: list[int] = []
        self._groups: list[Any] = []
        self._next_look = 0.0

    def recruit(self, first_batch: bytes) -> None:
        """In place of any that there were."""
        self.dismiss()
        places = self._places()
        strategy = self._ray.util.scheduling_strategies.PlacementGroupSchedulingStrategy
        self.cpus = [place.cpus for place in places]
        for _, cpus, group in places:
            actor = self._ray.remote(num_cpus=cpus)(Node)
            self.actors.append(actor.options(scheduling_strategy=strategy(group)).remote())
        settings = len(places), first_batch
        pairs = zip(self.actors, self.cpus, strict=True)
        self.results([it.begin.remote(VERSION, self._orders, n, *settings) for it, n in pairs])
        self._notify(
            f"Searching on {count(len(places), 'node')}, with {count(sum(self.cpus), 'CPU')}."
        )

    def _places(self) -> list[_Place]:
        started, told = time.monotonic(), set[str]()
        while True:
            nodes = {
                f"{node['NodeManagerAddress']} ({node['NodeID'][:8]})": node
                for node in self._ray.nodes()
                if node["Alive"]
            }
            places = self._placed(nodes)
            idle = [name for name in nodes if name not in {place.name for place in places}]
            for name in (name for name in idle if name not in told):
                self._notify(f"Node {name} has no CPU to give, so it takes no part.")
            told.update(idle)
            if places:
                return places
            if time.monotonic() - started > _LONGEST_WAIT:
                advice = "stop the jobs that hold them, or start a node with --num-cpus"
                raise refusal("no node of the cluster has a CPU to give", advice)
            self._pause(_PATIENCE)

    def _placed(self, nodes: dict[str, Any]) -> list[_Place]:
        """Ray holds a node's CPUs for a group that is placed there."""
        most, places = self._job.options.workers, []
        wanted = {name: int(node["Resources"].get("CPU", 0)) for name, node in nodes.items()}
        wanted = {name: min(cpus, most or cpus) for name, cpus in wanted.items() if cpus}
        patience = _FIRST_PATIENCE
        while wanted:
            asked = [_Place(name, n, self._group(nodes[name], n)) for name, n in wanted.items()]
            until, patience = time.monotonic() + patience, _PATIENCE
            while (late := [it for it in asked if not self._has(it)]) and time.monotonic() < until:
                self._pause(_TICK)
            places += [place for place in asked if place not in late]
            for place in late:
                self._ray.util.remove_placement_group(place.group)
            wanted = {place.name: place.cpus // 2 for place in late if place.cpus > 1}
        return places

    def _group(self, node: Any, cpus: int) -> Any:
        on_node = [{"ray.io/node-id": node["NodeID"]}]
        group = self._ray.util.placement_group([{"CPU": cpus}], bundle_label_selector=on_node)
        self._groups.append(group)
        return group

    def _has(self, place: _Place) -> bool:
        return bool(self._ray.util.placement_group_table(place.group)["state"] == "CREATED")

    def _pause(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise Cancelled

    def results(self, promises: Sequence[Any]) -> list[Any]:
        """A failure is raised as soon as it comes, though the other nodes are still at work."""
        pending, results = list(promises), dict[Any, Any]()
        while pending:
            self._pause(0)
            ready, pending = self._ray.wait(pending, timeout=_TICK)
            results |= {promise: self._result(promise) for promise in ready}
            if not ready and self._has_lost_a_node():
                raise Lost("a node has left the cluster")
        return [results[promise] for promise in promises]

    def _has_lost_a_node(self) -> bool:
        """An actor that has yet to start there would be waited for without end."""
        if time.monotonic() < self._next_look:
            return False
        self._next_look = time.monotonic() + _PATIENCE
        states = [self._ray.util.placement_group_table(group)["state"] for group in self._groups]
        return "RESCHEDULING" in states

    def _result(self, promise: Any) -> Any:
        try:
            return self._ray.get(promise)
        except self._ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None)
            while cause is not None and not isinstance(cause, NodeFailure):
                cause = getattr(cause, "cause", None)
            if cause is None:
                raise Lost(str(error)) from None
            outcome = pickle.loads(cause.args[0])
            raise (
                RiataError(outcome) if isinstance(outcome, Diagnostic) else Halted(outcome)
            ) from None

    def dismiss(self) -> None:
        while self.actors:
            self._ray.kill(self.actors.pop())
        while self._groups:
            self._ray.util.remove_placement_group(self._groups.pop())
