"""Build the `Model`: look up what the cfg names, check that each fits its role, and instantiate."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from riata.core import ir
from riata.core.diagnostics import Diagnostic, Span
from riata.core.extent import Entry
from riata.core.ir import Level, Model, Named
from riata.frontend.elaborate import forms
from riata.frontend.elaborate.ambiguity import require_agreement
from riata.frontend.elaborate.cycles import refuse_cycles
from riata.frontend.elaborate.instantiate import Exprs, Instantiator
from riata.frontend.elaborate.level_rules import KINDS
from riata.frontend.elaborate.levels import Levels
from riata.frontend.elaborate.modules import Modules
from riata.frontend.elaborate.overrides import Given, Overrides, definition_named
from riata.frontend.elaborate.problems import arguments, config_error, config_warning
from riata.frontend.elaborate.specification import Specification
from riata.frontend.elaborate.symbols import Defined, Module, Parameter, Symbol, origin, signature
from riata.frontend.elaborate.unlisted import unlisted_predicates
from riata.frontend.syntax import Config
from riata.frontend.syntax.config import Word

_HIGHEST_LEVEL = {
    "INIT": Level.STATE,
    "NEXT": Level.ACTION,
    "SPECIFICATION": Level.TEMPORAL,
    "INVARIANT": Level.STATE,
    "PROPERTY": Level.TEMPORAL,
    "CONSTRAINT": Level.STATE,
    "ACTION_CONSTRAINT": Level.ACTION,
    "POSTCONDITION": Level.CONSTANT,
    "_POSSIBLE": Level.ACTION,
    "SYMMETRY": Level.CONSTANT,
    "VIEW": Level.STATE,
    "ALIAS": Level.ACTION,
    "_PERIODIC": Level.CONSTANT,
    "--cinit": Level.CONSTANT,
    "--inductive": Level.STATE,
    "an export": Level.ACTION,
}
_BETTER_KEYWORD = {
    ("INVARIANT", Level.TEMPORAL): "list it under PROPERTY",
    (
        "INVARIANT",
        Level.ACTION,
    ): "define  [][A]_vars  for this action A, and list that under PROPERTY",
    ("CONSTRAINT", Level.ACTION): "list it under ACTION_CONSTRAINT",
    ("INIT", Level.TEMPORAL): "name it with SPECIFICATION",
    ("NEXT", Level.TEMPORAL): "name it with SPECIFICATION",
}
_NAME_A_BEHAVIOUR = "add  SPECIFICATION Spec  to the cfg, or  INIT Init  and  NEXT Next"


def build_model(modules: Modules, root: Module, config: Config, symbolic: bool = False) -> Model:
    return Builder(modules, root, config, symbolic).model()


class _OpenInstantiator(Instantiator):
    """Gives each constant that has no value a definition, for the symbolic engine to fill in."""

    def __init__(self, modules: Modules, root: Module, overrides: Overrides) -> None:
        super().__init__(root, modules.uses, overrides)
        self.constants: dict[str, ir.Definition] = {}
        for module in modules.loaded.values():
            self.contested |= module.contested

    def _constant(self, parameter: Parameter, args: Exprs, span: Span) -> ir.Expr:
        if self._overrides.replaced(parameter) is not parameter:
            return super()._constant(parameter, args, span)
        name, declared = parameter.name, parameter.span
        message = f"no value is given for the constant `{name}`"
        if parameter.arity:
            help = f"add to the cfg:  CONSTANT {name} <- Definition"
            raise config_error("missing-constant", message, declared, help)
        if name not in self.constants:
            body = forms.primitive("Refuse", (ir.Literal(declared, message),), declared)
            self.constants[name] = ir.Definition(name, (), declared, body)
        return ir.Call(span, self.constants[name])


class Builder:
    def __init__(self, modules: Modules, root: Module, config: Config, symbolic: bool) -> None:
        self._root = root
        self._symbolic = symbolic
        self._config = config
        self._sources = modules.sources
        self._uses = modules.uses
        self._files = modules.files(config.source)
        self._overrides = Overrides(root, modules, config, partial=symbolic)
        self._instantiator = _OpenInstantiator(modules, root, self._overrides)
        self._levels = Levels(modules.uses, self._meaning)
        self._warnings: list[Diagnostic] = [*modules.notices, *self._overrides.warnings]
        self._subscript: ir.Expr | None = None

    def model(self) -> Model:
        self._check_constants()
        named = {keyword: self._section(keyword) for keyword in _HIGHEST_LEVEL}
        single = {keyword: found[0] if found else None for keyword, found in named.items()}
        assumptions = tuple(map(self._assumption, self._root.assumptions))
        used = [each.expr for section in (assumptions, *named.values()) for each in section]
        refuse_cycles(self._root, self._config.assignments, used)
        if self._config.assignments and not named["an export"]:
            calls = (expr for expr in ir.reachable(*used) if isinstance(expr, ir.Call))
            self._overrides.refuse_missed({call.definition.span for call in calls})
        self._check_rivals()
        init, next, fairness = self._behaviour(single)
        if init is None:
            self._check_without_behaviour()
        if not named["PROPERTY"]:  # Nothing else depends on fairness.
            self._warnings = [w for w in self._warnings if w.code != "unstated-fairness"]
        of_states, of_steps, of_traces = self._by_form(named["INVARIANT"])
        model = Model(
            name=self._root.name,
            variables=tuple(self._instantiator.variables.values()),
            instance_variables=tuple(self._instantiator.instance_variables),
            assumptions=assumptions,
            init=init,
            next=next,
            fairness=fairness,
            subscript=self._subscript,
            invariants=of_states,
            properties=named["PROPERTY"],
            constraints=named["CONSTRAINT"],
            action_constraints=named["ACTION_CONSTRAINT"],
            postconditions=named["POSTCONDITION"],
            possible=named["_POSSIBLE"],
            symmetry=single["SYMMETRY"],
            view=single["VIEW"],
            alias=single["ALIAS"],
            check_deadlock=self._config.check_deadlock is not False,
            warnings=tuple(self._warnings),
            sources=self._sources,
            files=self._files,
            periodic=single["_PERIODIC"],
            exports=named["an export"],
            constants=tuple(self._instantiator.constants.values()),
            cinit=single["--cinit"],
            action_invariants=of_steps,
            trace_invariants=of_traces,
            inductive=single["--inductive"],
            left_out=tuple(Entry("constant", name) for name in self._overrides.unused),
        )
        if self._symbolic or next is None:
            return model
        unlisted = unlisted_predicates(model, self._root, self._config, self._levels, self._apart)
        return replace(model, unlisted=tuple(unlisted))

    def _apart(self) -> Instantiator:
        """One that shares only the variables with the model's."""
        other = Instantiator(self._root, self._uses, self._overrides)
        other.variables = self._instantiator.variables
        return other

    def state_formula(self, word: Word) -> Named:
        """One more definition of the root module, over the same variables as the model."""
        return self._named("--inductive", word)

    def _by_form(self, invariants: Sequence[Named]) -> list[tuple[Named, ...]]:
        """The invariants of states, of steps and of traces."""
        kinds: list[list[Named]] = [[], [], []]
        for item in invariants:
            if isinstance(item.expr, ir.Lambda):
                kinds[2].append(item)
            else:
                level = self._levels.of(self._root.names[item.name], item.expr.span)
                kinds[level is Level.ACTION].append(item)
        return [tuple(kind) for kind in kinds]

    def _of_traces(self, word: Word, symbol: Symbol, span: Span) -> Named:
        history = ir.Local("history")
        definition = self._instantiator.definition(symbol)
        if definition is None or ir.Analysis()[definition.body].level > Level.CONSTANT:
            message = f"the trace invariant `{word.name}` may read only its argument"
            help = "in place of a variable x, write  history[Len(history)].x"
            raise config_error("level", message, word.span or span, help)
        call = ir.Call(span, definition, (ir.Ref(span, history),))
        return Named(word.name, ir.Lambda(span, (history,), call))

    def _meaning(self, symbol: Symbol, use: Span) -> Symbol | None:
        meaning = self._overrides.meaning(symbol, use)
        return None if isinstance(meaning, Given) else meaning

    def _check_constants(self) -> None:
        for entry in self._config.assignments:
            target = self._root.names.get(entry.target.name)
            if isinstance(target, Parameter) and not target.arity and isinstance(entry.value, Word):
                level = self._levels.of(target, entry.span)
                if level > Level.CONSTANT:
                    message = f"the constant `{target.name}` cannot be replaced by {KINDS[level]}"
                    raise config_error("level", message, entry.span)

    def _check_rivals(self) -> None:
        root = self._root
        listed = {word.name for section in self._config.sections.values() for word in section}
        listed |= {e.value.name for e in self._config.assignments if isinstance(e.value, Word)}
        for name, rivals in root.rivals.items():
            symbol = root.names[name]
            # A definition above an INSTANCE looks as if it replaced the one inside, and does not.
            is_own = isinstance(symbol, Defined) and symbol.module is root
            if is_own or name in listed:
                span = symbol.span if isinstance(symbol, Defined) else root.span
                self._instantiator.list_choices(name, symbol, rivals, span)
        for choice in self._instantiator.choices:
            require_agreement(choice)

    def _assumption(self, symbol: Defined) -> Named:
        if self._levels.of(symbol, symbol.span) > Level.CONSTANT:
            message = "the cfg's replacements make this assumption depend on variables"
            raise config_error("level", message, symbol.span)
        call = self._instantiator.formula(symbol, symbol.span)
        return Named(symbol.name, call.definition.body if isinstance(call, ir.Call) else call)

    def _section(self, keyword: str) -> tuple[Named, ...]:
        words: dict[str, Word] = {}
        for word in self._config.sections[keyword]:
            if words.setdefault(word.name, word) is not word:
                message = f"`{word.name}` is listed twice under {keyword}"
                self._warnings.append(config_warning("repeated-entry", message, word.span))
        return tuple(self._named(keyword, word) for word in words.values())

    def _named(self, keyword: str, word: Word) -> Named:
        symbol = definition_named(self._root, word)
        source = origin(symbol)
        # The formula is placed at its definition, where a reader of a result will want to look.
        span = self._root.span
        if isinstance(source, Defined | Parameter) and not source.span.source.builtin:
            span = source.span
        any_form = self._symbolic and keyword == "INVARIANT"
        if any_form and signature(symbol) == (0,):
            return self._of_traces(word, symbol, span)
        if takes := len(signature(symbol)):
            message = f"`{word.name}` takes {arguments(takes)}, so it cannot be used as {keyword}"
            help = "define an operator without parameters that applies it"
            raise config_error("wrong-arity", message, word.span or span, help)
        level = self._levels.of(symbol, span)
        if self._symbolic and level is Level.ACTION and keyword in ("INIT", "--cinit"):
            message = f"the primes in `{word.name}` are ignored, since no step leads to it"
            self._warnings.append(config_warning("primed-init", message, span))
        elif level > (Level.ACTION if any_form else _HIGHEST_LEVEL[keyword]):
            message = f"`{word.name}` is {KINDS[level]}, so it cannot be used as {keyword}"
            better = _BETTER_KEYWORD.get((keyword, level))
            raise config_error("level", message, word.span or span, better)
        return Named(word.name, self._instantiator.formula(symbol, span))

    def _behaviour(
        self, named: dict[str, Named | None]
    ) -> tuple[ir.Expr | None, ir.Expr | None, tuple[ir.Expr, ...]]:
        init, next = (part.expr if (part := named[key]) else None for key in ("INIT", "NEXT"))
        fairness: tuple[ir.Expr, ...] = ()
        if formula := named["SPECIFICATION"]:
            parts = Specification(formula.expr)
            if next is None:  # Fairness is about the specification's own action.
                next, fairness = parts.next, tuple(parts.fairness)
                self._subscript = parts.subscript
                self._check_subscript(parts)
            if init is None and parts.initial:
                first, *rest = parts.initial
                init = forms.primitive("/\\", (first, *rest), formula.expr.span) if rest else first
            if init is None or next is None:
                lacks = "conjunct of the form [][Next]_v" if init else "initial predicate"
                raise config_error(
                    "unsupported-specification",
                    f"the specification `{formula.name}` has no {lacks}",
                    self._config.sections["SPECIFICATION"][0].span,
                    "a specification has the form  Init /\\ [][Next]_vars /\\ Fairness",
                )
        elif (init is None) != (next is None):
            given, lacking = ("INIT", "NEXT") if init else ("NEXT", "INIT")
            span = self._config.sections[given][0].span
            message = f"{given} is given without {lacking}"
            raise config_error("missing-behaviour", message, span, _NAME_A_BEHAVIOUR)
        return init, next, fairness

    def _check_subscript(self, parts: Specification) -> None:
        if parts.subscript is not None:
            read = parts.analysis[parts.subscript].reads
            variables = self._instantiator.variables.values()
            if omitted := ", ".join(f"`{each.name}`" for each in variables if each not in read):
                message = (
                    f"the subscript of [][Next]_v leaves out {omitted}; "
                    "steps that change only what is left out are not explored"
                )
                span = parts.subscript.span
                self._warnings.append(config_warning("partial-subscript", message, span))

    def _check_without_behaviour(self) -> None:
        sections = self._config.sections
        for word in (*sections["INVARIANT"], *sections["PROPERTY"], *sections["_POSSIBLE"]):
            message = f"there is no behaviour on which to check `{word.name}`"
            raise config_error("missing-behaviour", message, word.span, _NAME_A_BEHAVIOUR)
        message = "the cfg names no behaviour, so only assumptions are checked"
        for keyword in ("CONSTRAINT", "ACTION_CONSTRAINT", "SYMMETRY", "VIEW", "ALIAS"):
            for word in sections[keyword]:
                message = f"{keyword} has no effect, because the cfg names no behaviour"
                self._warnings.append(config_warning("unused-entry", message, word.span))
