"""Which field says what kind a message is, and the label that follows from it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from riata.core.trace import Action
from riata.core.values import ModelValue, Value, sort_key
from riata.explaining.messages import names
from riata.explaining.messages.carriers import Carrier, Draft
from riata.explaining.messages.parts import is_atom, is_record, mapping, name


def find_kinds(
    carrier: Carrier, actions: Sequence[Action | None], nodes: Collection[Value]
) -> None:
    """The kind is the named value that goes best with a message's fields and its action."""
    records = [mapping(draft.value) for draft in carrier.drafts]
    shapes = [
        (frozenset(record), getattr(actions[draft.sent], "name", None))
        for record, draft in zip(records, carrier.drafts, strict=True)
    ]

    def is_word(key: Value, value: Value | None) -> bool:
        return isinstance(value, str | ModelValue) and (names.is_kind(key) or value not in nodes)

    def misfit(field: Value) -> tuple[bool, bool, bool, int]:
        values = [record[field] for record in records]
        # A word that also turns up in another field is likely a node that indexes no variable.
        elsewhere = {part for each in records for key, part in each.items() if key != field}
        pairs = len(set(zip(values, shapes, strict=True)))
        spread = 2 * pairs - len(set(values)) - len(set(shapes))
        is_model_value = isinstance(values[0], ModelValue)
        return not names.is_kind(field), is_model_value, elsewhere.issuperset(values), spread

    # In `<<bit, data>>`, a model value is what is sent, and no name for it.
    is_tuple = not is_record(carrier.drafts[0].value)
    fields = [key for key in records[0] if all(is_word(key, each.get(key)) for each in records)]
    fields = [key for key in fields if not is_tuple or type(records[0][key]) is str]
    ends = (names.is_sender, names.is_receiver, names.is_node)
    if fields := [key for key in fields if not any(is_end(key) for is_end in ends)]:
        carrier.kind_field = min(fields, key=misfit)
        for draft, record in zip(carrier.drafts, records, strict=True):
            draft.kind = record[carrier.kind_field]


def field_order(carrier: Carrier) -> dict[Value, int]:
    """A label may be cut, so what many kinds share comes first, as a term does."""
    fields = {(key, p.kind) for p in carrier.drafts for key in mapping(p.value)}
    kinds = Counter(key for key, _ in fields)
    long = {
        key for p in carrier.drafts for key, part in mapping(p.value).items() if not is_atom(part)
    }
    keys = sorted(kinds, key=sort_key)
    if all(type(key) is str for key in keys):
        keys.sort(key=lambda key: (key in long, -kinds[key]))
    return {key: rank for rank, key in enumerate(keys)}


def label(draft: Draft, kind_field: Value | None, order: Mapping[Value, int]) -> tuple[str, str]:
    """A message's kind, and the rest of what it holds other than its ends."""
    rest = [
        f"{key}={compact(part)}" if is_record(draft.value) else compact(part)
        for key, part in sorted(mapping(draft.value).items(), key=lambda entry: order[entry[0]])
        if key != kind_field and (key,) not in draft.end_fields
        if (kind_field, key, part) != ("tag", "value", ())  # A variant that carries nothing.
    ]
    if kind_field is not None and draft.kind is not None:
        return name(draft.kind), " ".join(rest)
    return " ".join(rest) or compact(draft.value), ""


def compact(value: Value) -> str:
    """A value in fewer characters than TLA+ needs."""
    if is_record(value):
        fields = sorted(mapping(value).items(), key=lambda entry: name(entry[0]))
        return f"[{' '.join(f'{key}={compact(part)}' for key, part in fields)}]"
    return name(value)
