"""Check a model."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from riata.api import arguments
from riata.api.answers import answer, explained
from riata.api.models import loader
from riata.api.questions import reached
from riata.core.results import Progress, Result
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options


def check(
    spec: str | os.PathLike[str],
    *,
    config: str | os.PathLike[str] | None = None,
    lib: Iterable[str | os.PathLike[str]] = (),
    init: str | None = None,
    next: str | None = None,
    invariants: Iterable[str] | None = None,
    properties: Iterable[str] | None = None,
    check_deadlock: bool | None = None,
    constants: Mapping[str, str | int] | None = None,
    reach: str | None = None,
    cinit: str | None = None,
    view: str | None = None,
    inductive: str | None = None,
    engine: str = "auto",
    workers: int | None = None,
    length: int | None = None,
    memory: int | None = None,
    timeout: float | None = None,
    max_errors: int = 1,
    allow_exec: bool = False,
    allow_write: Iterable[str | os.PathLike[str]] = (),
    seed: int | None = None,
    graph: str | os.PathLike[str] | None = None,
    dump: str | os.PathLike[str] | None = None,
    scratch: str | os.PathLike[str] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    checkpoint_every: float | None = None,
    ray: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_print: Callable[[str], None] | None = None,
) -> Result:
    """Explore every reachable state of a model, and say what was found.

    Args:
        spec: The root module's file.
        config: The model's cfg file; by default the one named like `spec`.
        lib: Further folders in which to look for modules.
        init: The initial predicate, in place of the cfg's.
        next: The next-state action, in place of the cfg's.
        invariants: With `properties`, replaces all of the cfg's invariants and properties. Each is
            a name or an expression.
        properties: The temporal properties to check; see `invariants`.
        check_deadlock: Overrides the cfg's `CHECK_DEADLOCK`.
        constants: Values in place of the cfg's, as TLA+ text or integers: `{"N": "2 * 3"}`.
        reach: Look for a state that satisfies this predicate, in place of all other checks. The
            verdict is `OK`, with a shortest way there, or else `VIOLATION`.
        cinit: For the symbolic engine, a predicate that gives the constants their values.
        view: In place of the cfg's `VIEW`. The symbolic engine tells counterexamples apart by it.
        inductive: Prove this invariant by induction, and that it implies `invariants`.
        engine: `auto`, `interpreted`, `compiled` or `symbolic`. With `cinit` or `inductive`,
            `auto` is `symbolic`.
        workers: The compiled engine's threads; by default one for each core.
        length: Explore only behaviours of at most this many steps. The symbolic engine takes 10
            by default.
        memory: A limit in bytes; by default most of what the machine allows.
        timeout: A limit on the search, in seconds.
        max_errors: Go on until there are this many counterexamples.
        allow_exec: Let the spec run programs.
        allow_write: Folders in which it may write, besides its own and the working folder.
        seed: Makes `RandomElement` and its kin repeatable.
        graph: A file to which the states and steps of the search are written, for Graphviz.
        dump: A folder to which the compiled engine writes its lowered model and its C.
        scratch: A folder for the states that outgrow `memory`; by default a temporary one.
        checkpoint: A folder in which the search is saved, and from which it is resumed.
        checkpoint_every: The seconds between checkpoints; by default 300.
        ray: The address of a Ray cluster on which to search, or `local` to start one.
        on_progress: Called several times a second, on the calling thread.
        on_print: Takes each line that the spec prints, on any thread. By default the lines go
            to standard error.

    Returns:
        The result. A limit or Ctrl-C gives `Verdict.UNKNOWN`, a faulty spec `Verdict.ERROR`.

    Raises:
        ValueError: If an argument is not as described here.
    """
    if engine == "auto" and (cinit or inductive):
        engine = "symbolic"
    if dump is not None:
        arguments.require(engine in ("auto", "compiled"), "engine", "compiled, for a dump", engine)
        engine = "compiled"
    for name, given in (("checkpoint", checkpoint), ("ray", ray)):
        is_apt = given is None or engine in ("auto", "compiled")
        arguments.require(is_apt, "engine", f"compiled, with {name}", engine)
    is_apt = checkpoint_every is None or checkpoint is not None
    arguments.require(is_apt, "checkpoint_every", "left out without a checkpoint", checkpoint_every)
    arguments.require(not inductive or length is None, "length", "left out of a proof", length)
    arguments.require(
        graph is None or engine != "symbolic", "graph", "left out of a solver's run", graph
    )
    graph_file = None if graph is None else arguments.path("graph", graph)
    load = loader(
        spec,
        config=config,
        lib=lib,
        init=init,
        next=next,
        invariants=invariants,
        properties=properties,
        check_deadlock=check_deadlock,
        constants=constants,
        reach=reach,
        allow_write=allow_write,
        symbolic=engine == "symbolic",
        cinit=cinit,
        view=view,
        inductive=inductive,
    )
    options = Options(
        engine=engine,
        workers=workers,
        length=length,
        memory=memory,
        timeout=timeout,
        max_errors=max_errors,
        allow_exec=allow_exec,
        seed=seed,
        dump=None if dump is None else arguments.path("dump", dump),
        scratch=None if scratch is None else arguments.folders([scratch], "scratch")[0],
        checkpoint=None if checkpoint is None else arguments.path("checkpoint", checkpoint),
        checkpoint_every=Options.checkpoint_every if checkpoint_every is None else checkpoint_every,
        ray=ray,
        on_progress=on_progress,
    )
    if on_print is not None:
        options = replace(options, on_print=on_print)
    arguments.validate(options)

    def work() -> Result:
        model = load()
        limits = Limits(options)
        if engine == "symbolic":
            from riata.api.solving import answered

            return reached(answered(model, options), reach)
        from riata.engines.explicit.run import run

        # The explanation must draw the same random constants as the search.
        seeded = replace(options, seed=random.Random().getrandbits(62)) if seed is None else options
        if options.checkpoint:
            from riata.api.resuming import resuming

            flags = {"--init": init, "--next": next, "--view": view, "--reach": reach}
            flags |= {f"--const {name}": it for name, it in arguments.constants(constants).items()}
            seeded = resuming(seeded, model, flags, keeps_seed=seed is not None)
        chosen = seeded.seed or 0
        result = reached(run(model, seeded), reach)
        if graph_file:
            from riata.api.graphing import with_graph

            result = with_graph(model, seeded, result, graph_file)
        return result if result.goal else explained(model, result, chosen, limits)

    return answer(work)
