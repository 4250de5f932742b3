"""The parameters of each JSON-RPC method. Any other is refused, since it would not be obeyed."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from riata.apalache.servers.rpc import INVALID_PARAMS, Json, RpcError
from riata.apalache.settings import Inline, Settings
from riata.core.decoding import decode
from riata.core.diagnostics import RiataError, Source
from riata.core.values import Value
from riata.formats import documents


class Parameters(msgspec.Struct, forbid_unknown_fields=True, rename="camel", kw_only=True):
    timeout_sec: Annotated[int, msgspec.Meta(ge=0)] = 0


class InSession(Parameters, kw_only=True):
    session_id: str


class LoadSpec(InSession, kw_only=True):
    sources: tuple[str, ...] = ()
    format: Literal["tla", "qnt", "json"] = "tla"
    init: str = "Init"
    next: str = "Next"
    cinit: str = ""
    invariants: tuple[str, ...] = ()
    exports: tuple[str, ...] = ()

    def settings(self) -> Settings:
        try:
            encoded = ["".join(each.split()) for each in self.sources]
            texts = [decode(base64.b64decode(each, validate=True)) for each in encoded]
        except ValueError:
            raise invalid("sources must be in base64") from None
        if not texts or (len(texts) > 1 and self.format != "tla"):
            raise invalid(f"sources must have {'at least ' * (self.format == 'tla')}one text")
        return Settings(
            source=Inline(texts[0], tuple(texts[1:]), self.format),
            init=self.init,
            next=self.next,
            cinit=self.cinit or None,
            inv=self.invariants,
        )


class ApplyInOrder(InSession, kw_only=True):
    calls: list[Any]


class AssumeTransition(InSession, kw_only=True):
    transition_id: int
    check_enabled: bool = True


class AssumeState(InSession, kw_only=True):
    equalities: Json
    check_enabled: bool = True

    def state(self) -> Mapping[str, Value]:
        text = json.dumps({"states": [self.equalities]})
        try:
            [finding] = documents.read(Source("equalities", text), text)
        except RiataError as error:
            raise invalid(f"equalities are not a state in ITF: {error}") from None
        assert finding.trace
        return finding.trace.steps[0].state


class CheckInvariant(InSession, kw_only=True):
    invariant_id: int
    kind: Literal["STATE", "ACTION"] = "STATE"


class OfOperator(InSession, kw_only=True):
    operator: str = ""


class Query(OfOperator, kw_only=True):
    kinds: frozenset[Literal["TRACE", "STATE", "OPERATOR"]] = frozenset()


class OfSnapshot(InSession, kw_only=True):
    snapshot_id: int


P = TypeVar("P", bound=Parameters)


def read(params: Json, shape: type[P]) -> P:
    """A parameter that is `null` counts as left out."""
    try:
        return msgspec.convert({k: v for k, v in params.items() if v is not None}, shape)
    except msgspec.ValidationError as error:
        known = ", ".join(field.encode_name for field in msgspec.structs.fields(shape))
        raise invalid(f"{error}; this method's parameters are {known}") from None


def invalid(message: str) -> RpcError:
    return RpcError(INVALID_PARAMS, message)
