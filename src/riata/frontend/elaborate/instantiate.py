"""Turn resolved definitions into IR, on demand and once for each instance of their module."""

from __future__ import annotations

from dataclasses import replace

from riata.core import ir
from riata.core.diagnostics import Span
from riata.frontend.elaborate import forms
from riata.frontend.elaborate.ambiguity import Choice
from riata.frontend.elaborate.frames import Block, Env, Frame, fresh_locals
from riata.frontend.elaborate.overrides import Given, Overrides
from riata.frontend.elaborate.symbols import (
    Builtin,
    Defined,
    Imported,
    Instance,
    Module,
    Parameter,
    Symbol,
    Uses,
    origin,
    signature,
)
from riata.frontend.syntax import tree

Exprs = tuple[ir.Expr, ...]


class Instantiator:
    def __init__(self, root: Module, uses: Uses, overrides: Overrides) -> None:
        self.variables: dict[str, ir.Variable] = {}
        for parameter in root.parameters:
            if parameter.is_variable and parameter.name not in self.variables:
                index = len(self.variables)
                self.variables[parameter.name] = ir.Variable(parameter.name, index, parameter.span)
        self.instance_variables: list[ir.Variable] = []
        self.unused: dict[tree.Let, list[Defined]] = {}
        """Definitions for a `LET` to list even if its body does not use them."""
        self.contested: dict[tree.Expr, tuple[str, list[Symbol]]] = {}
        """The uses of names with several definitions, for which to list the `choices`."""
        self.choices: list[Choice] = []
        self._uses = uses
        self._overrides = overrides
        self._root = Env(Frame())
        self._given: dict[Given, ir.Definition] = {}

    def formula(self, symbol: Symbol, span: Span) -> ir.Expr:
        """A use, in the root module, of a symbol that takes no arguments."""
        return self._use(symbol, (), span, self._root)

    def definition(self, symbol: Symbol) -> ir.Definition | None:
        """What a name of the root module stands for, if that is a definition."""
        source = origin(symbol)
        assert isinstance(source, Defined | Parameter)
        blanks = [ir.Local("_", arity) for arity in signature(symbol)]
        use = self._use(symbol, forms.references(blanks, source.span), source.span, self._root)
        return use.definition if isinstance(use, ir.Call) else None

    def list_choices(
        self, name: str, symbol: Symbol, rivals: list[Symbol], span: Span, env: Env | None = None
    ) -> None:
        args = forms.references([ir.Local("_", arity) for arity in signature(symbol)], span)
        for rival in rivals:
            first, second = (self._use(s, args, span, env or self._root) for s in (symbol, rival))
            self.choices.append(Choice(name, span, (symbol, rival), (first, second)))

    def _expr(self, expr: tree.Expr, env: Env) -> ir.Expr:
        span = expr.span
        match expr:
            case tree.Apply() | tree.Path():
                symbol, args = self._uses[expr]
                if expr in self.contested:
                    name, rivals = self.contested[expr]
                    self.list_choices(name, symbol, rivals, span, env)
                if isinstance(symbol, Builtin) and args:
                    operands = [self._expr(arg, env) for arg in forms.operands(expr, args)]
                    return forms.builtin(symbol.name, tuple(operands), span, env.frame.unknowns)
                if not args and signature(symbol):
                    params = tuple(ir.Local(f"x{n + 1}") for n in range(len(signature(symbol))))
                    body = self._use(symbol, forms.references(params, span), span, env)
                    return ir.Lambda(span, params, body)
                return self._use(symbol, tuple([self._expr(arg, env) for arg in args]), span, env)
            case tree.Literal():
                return ir.Literal(span, expr.value)
            case tree.Binder():
                return self._binder(expr, env)
            case tree.Let():
                return self._within((expr,), expr.body, env)
            case tree.Record():
                fields = dict(zip((field.name for field in expr.fields), expr.values, strict=True))
                names = tuple(sorted(fields))
                values = tuple([self._expr(fields[name], env) for name in names])
                return ir.Record(span, names, values, expr.is_set)
            case tree.Except():
                result = self._expr(expr.base, env)
                for update in expr.updates:
                    path = tuple([self._expr(key, env) for key in update.path])
                    inner, (old,) = env.binding((update.old,))
                    result = ir.Except(span, result, path, old, self._expr(update.value, inner))
                return result
            case tree.Lambda():
                inner, params = env.binding(expr.params)
                return ir.Lambda(span, params, self._expr(expr.body, inner))
            case tree.Label():
                return self._expr(expr.body, env)

    def _binder(self, binder: tree.Binder, env: Env) -> ir.Binder:
        inner, _ = env.binding(binder.names)
        bounds = []
        for bound in binder.bounds:
            domain = self._expr(bound.domain, env) if bound.domain else None
            names = tuple([inner.locals[name] for name in bound.names])
            if bound.is_tuple:
                whole = ir.Local(f"<<{', '.join(name.name for name in names)}>>")
                bounds.append(ir.Bound(whole, domain, names))
            else:
                bounds += [ir.Bound(name, domain) for name in names]
        return ir.Binder(binder.span, binder.kind, tuple(bounds), self._expr(binder.body, inner))

    def _within(self, lets: tuple[tree.Let, ...], body: tree.Expr, env: Env) -> ir.Expr:
        if not lets:
            return self._expr(body, env)
        inner = env.entering(lets[0])
        result = self._within(lets[1:], body, inner)
        block = inner.blocks[lets[0]]
        for symbol in self.unused.get(lets[0], ()):
            if symbol not in block.definitions:
                self._define(symbol, block)
        listed = block.listed
        return ir.Let(lets[0].span, tuple(listed), result) if listed else result

    def _use(self, symbol: Symbol, args: Exprs, span: Span, env: Env) -> ir.Expr:
        if isinstance(symbol, tree.Name):
            return ir.Ref(span, env.locals[symbol], args)
        hidden = forms.references(env.hidden, span)
        if isinstance(symbol, Parameter):
            return self._parameter(symbol, args, span, env.frame, hidden)
        return self._meant(symbol, args, span, env, hidden, span)

    def _meant(
        self, symbol: Symbol, args: Exprs, span: Span, env: Env, hidden: Exprs, written: Span
    ) -> ir.Expr:
        """A use of a symbol, or of what the cfg puts in its place."""
        meaning = self._overrides.meaning(symbol, written)
        if meaning is symbol and (inside := self._overrides.inside(env.frame.path, symbol)):
            return self._apply(inside, hidden + args, span, self._root, ())
        return self._apply(meaning, args, span, env, hidden)

    def _apply(
        self, symbol: Symbol | Given, args: Exprs, span: Span, env: Env, hidden: Exprs
    ) -> ir.Expr:
        """`hidden` are the arguments for `env.frame.params`."""
        match symbol:
            case Defined(is_primitive=True):
                return forms.primitive(symbol.name, args, span)
            case Defined(owner=None):
                frame = env.frame.home_of(symbol.module)
                definition = frame.definitions.get(symbol) or self._define(symbol, frame)
                return ir.Call(span, definition, hidden[: len(frame.params)] + args)
            case Defined(owner=tree.Let() as let):
                block = env.blocks[let]
                definition = block.definitions.get(symbol) or self._define(symbol, block)
                return ir.Call(span, definition, args)
            case Imported():
                frame = self._frame(symbol.instance, env)
                own = len(symbol.instance.syntax.params)
                hidden = hidden[: len(frame.params) - own] + args[:own]
                return self._apply(symbol.inner, args[own:], span, Env(frame), hidden)
            case Given():
                if symbol not in self._given:
                    self._given[symbol] = forms.given(symbol)
                return ir.Call(span, self._given[symbol], args)
            case Parameter():
                return self._parameter(symbol, args, span, env.frame, hidden)
        assert isinstance(symbol, Builtin)
        return forms.builtin(symbol.name, args, span, env.frame.unknowns)

    def _define(self, symbol: Defined, home: Frame | Block) -> ir.Definition:
        body = symbol.body
        assert body is not None
        if isinstance(home, Block):
            env, params = home.env.binding(symbol.params)
            definition = ir.Definition(
                symbol.name, params, symbol.span, _pending(symbol.span), True
            )
            home.listed.append(definition)
        else:
            env, params = Env(home, fresh_locals(home.params)).binding(symbol.params)
            definition = _member(home, symbol.name, symbol.span, env.hidden, params)
        home.definitions[symbol] = definition
        definition.body = self._within(symbol.lets, body, env)
        return definition

    def _frame(self, instance: Instance, env: Env) -> Frame:
        block = env.blocks[instance.owner] if instance.owner else None
        parent = block.env.frame if block else env.frame.home_of(instance.module)
        children = (block or parent).children
        if instance not in children:
            name = instance.syntax.name
            prefix = parent.prefix + (f"{name.name}!" if name else "")
            params = parent.params + instance.syntax.params
            frame = Frame(parent, instance, prefix, params, block or parent.block)
            if not self._only_renames(instance):
                for variable in instance.substitutions:
                    if variable.is_variable and variable.name not in frame.mapped:
                        index = len(self.variables) + len(self.instance_variables)
                        fresh = ir.Variable(prefix + variable.name, index, variable.span)
                        frame.mapped[variable.name] = fresh
                        self.instance_variables.append(fresh)
            frame.unknowns = parent.unknowns.union(frame.mapped.values())
            children[instance] = frame
        return children[instance]

    def _only_renames(self, instance: Instance) -> bool:
        """Whether its variables become distinct variables, so that `ENABLED` needs no new ones."""
        taken = {parameter.name for parameter in instance.target.inherited}
        for parameter, expr in instance.substitutions.items():
            if parameter.is_variable:
                image = self._uses[expr].symbol if isinstance(expr, tree.Apply) else None
                if not (isinstance(image, Parameter) and image.is_variable) or image.name in taken:
                    return False
                taken.add(image.name)
        return True

    def _parameter(
        self, parameter: Parameter, args: Exprs, span: Span, frame: Frame, hidden: Exprs
    ) -> ir.Expr:
        while frame.parent and frame.instance and parameter not in frame.instance.substitutions:
            frame = frame.parent
        hidden = hidden[: len(frame.params)]
        if frame.instance is None:
            if parameter.is_variable:
                return ir.Var(span, self.variables[parameter.name])
            return self._constant(parameter, args, span)
        value = self._substituted(parameter, args, span, frame, hidden)
        if parameter.is_variable and frame.mapped:
            return ir.Mapped(span, frame.mapped[parameter.name], value)
        return value

    def _constant(self, parameter: Parameter, args: Exprs, span: Span) -> ir.Expr:
        """A use of a constant of the root module."""
        return self._apply(self._overrides.replaced(parameter), args, span, self._root, ())

    def _substituted(
        self, parameter: Parameter, args: Exprs, span: Span, frame: Frame, hidden: Exprs
    ) -> ir.Expr:
        instance, parent = frame.instance, frame.parent
        assert instance and parent
        expr = instance.substitutions[parameter]
        outer = frame.block.env if instance.owner and frame.block else Env(parent)
        if isinstance(expr, tree.Literal):
            return ir.Literal(span, expr.value)
        if isinstance(expr, tree.Apply) and not expr.args:
            symbol = self._uses[expr].symbol
            if isinstance(symbol, Parameter):
                return self._parameter(symbol, args, span, parent, hidden)
            if not isinstance(symbol, tree.Name):
                return self._meant(symbol, args, span, outer, hidden, expr.span)
        if parameter not in frame.definitions:
            inherited = fresh_locals(parent.params)
            env, own = replace(outer, hidden=inherited).binding(instance.syntax.params)
            definition = _member(frame, parameter.name, expr.span, inherited + own, ())
            frame.definitions[parameter] = definition
            body = self._expr(expr, env)
            if isinstance(body, ir.Lambda):
                definition.params += body.params
                body = body.body
            definition.body = body
        return ir.Call(span, frame.definitions[parameter], hidden + args)


def _pending(span: Span) -> ir.Expr:
    """Stands in for a body until it is built, so that a recursive call has something to name."""
    return ir.Literal(span, 0)


def _member(
    frame: Frame, name: str, span: Span, hidden: tuple[ir.Local, ...], params: tuple[ir.Local, ...]
) -> ir.Definition:
    nested = frame.block is not None
    definition = ir.Definition(
        frame.prefix + name, hidden + params, span, _pending(span), nested, len(hidden)
    )
    if frame.block:
        frame.block.listed.append(definition)
    return definition
