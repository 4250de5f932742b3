"""The contexts in which a definition is turned into IR: an instance of its module, or a `LET`."""

from __future__ import annotations

from dataclasses import field, replace
from functools import cached_property

from riata.core import ir
from riata.core.dataclass import dataclass
from riata.frontend.elaborate.symbols import Defined, Instance, Module, Parameter
from riata.frontend.syntax import tree


@dataclass(eq=False)
class Frame:
    """One instance of a module, or the root. It makes each of its definitions once."""

    parent: Frame | None = None
    instance: Instance | None = None
    prefix: str = ""
    """What its definitions are called in the root module, less their own names."""
    params: tuple[tree.Name, ...] = ()
    """The parameters of all the instances that lead here. Every definition takes them first."""
    block: Block | None = None
    """The `LET` that lists its definitions, if it is inside one."""
    mapped: dict[str, ir.Variable] = field(default_factory=dict)
    unknowns: frozenset[ir.Variable] = frozenset()
    definitions: dict[Defined | Parameter, ir.Definition] = field(default_factory=dict)
    children: dict[Instance, Frame] = field(default_factory=dict)

    @cached_property
    def path(self) -> tuple[Instance, ...]:
        """The instances that lead here from the root module."""
        return (*self.parent.path, self.instance) if self.parent and self.instance else ()

    def home_of(self, module: Module) -> Frame:
        """The outermost frame in which the definitions of a module mean what they do here."""
        frame = self
        while frame.parent and frame.instance:
            substituted = frame.instance.substitutions.keys()
            if not (
                substituted.isdisjoint(module.parameters)
                and substituted.isdisjoint(module.inherited)
            ):
                break
            # An ENABLED in a module without parameters still binds the variables of the instance.
            if frame.mapped and not module.is_constant and not module.parameters:
                break
            frame = frame.parent
        return frame


@dataclass(eq=False)
class Block:
    """One `LET`. It lists the definitions that were used, and those of its instances."""

    env: Env
    definitions: dict[Defined | Parameter, ir.Definition] = field(default_factory=dict)
    children: dict[Instance, Frame] = field(default_factory=dict)
    listed: list[ir.Definition] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Env:
    """What is in scope at a point of a definition."""

    frame: Frame
    hidden: tuple[ir.Local, ...] = ()
    """The locals that stand for `frame.params` in this definition."""
    locals: dict[tree.Name, ir.Local] = field(default_factory=dict)
    blocks: dict[tree.Let, Block] = field(default_factory=dict)

    def binding(self, names: tuple[tree.Name, ...]) -> tuple[Env, tuple[ir.Local, ...]]:
        fresh = fresh_locals(names)
        bound = self.locals | dict(zip(names, fresh, strict=True))
        return Env(self.frame, self.hidden, bound, self.blocks), fresh

    def entering(self, let: tree.Let) -> Env:
        inner = replace(self, blocks=dict(self.blocks))
        inner.blocks[let] = Block(inner)
        return inner


def fresh_locals(names: tuple[tree.Name, ...]) -> tuple[ir.Local, ...]:
    return tuple([ir.Local(name.name, name.arity) for name in names])
