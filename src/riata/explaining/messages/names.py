"""What specs usually call channels, the fields of messages, and the actions that lose them."""

from __future__ import annotations

import re
from functools import lru_cache

from riata.core.values import ModelValue, Value

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|.")


def split(name: str) -> list[str]:
    """`TMRcv_2` is `TM`, `Rcv`, `_` and `2`."""
    return _WORD.findall(name)


class _Field:
    """Matches a whole name, which may have a prefix such as `m`, and a suffix such as `Id`."""

    def __init__(self, words: str) -> None:
        affixed = rf"(m|msg|message)?({words})s?(id|node|proc|process|server|addr|pid|ip)?"
        self._pattern = re.compile(affixed)

    def __call__(self, name: Value | None) -> bool:
        text = name.name if isinstance(name, ModelValue) else name
        if not isinstance(text, str):
            return False
        initial = text[:1].islower() and (text[1:2].isupper() or text[1:2] == "_")
        return bool(self._pattern.fullmatch(_letters(text[initial:])))


class _Phrase:
    """Matches a name if it matches one of the name's words, or two that follow each other."""

    def __init__(self, words: str) -> None:
        self._pattern = re.compile(rf"({words})s?")

    def __call__(self, name: Value | None) -> bool:
        return isinstance(name, str) and any(map(self._pattern.fullmatch, _phrases(name)))


@lru_cache(maxsize=1024)
def _letters(name: str) -> str:
    return name.replace("_", "").lower()


@lru_cache(maxsize=1024)
def _phrases(name: str) -> tuple[str, ...]:
    words = [word.lower() for word in split(name) if word.isalpha()]
    return (*words, *map(str.__add__, words, words[1:]))


def mentions(action: str | None, word: str) -> bool:
    return bool(_letters(word)) and _letters(word) in _letters(action or "")


is_sender = _Field("from|frm|src|source|sender|snd|sndr")
is_receiver = _Field("to|dst|dest|destination|receiver|rcv|rcvr|recv|recipient|target")
is_node = _Field(
    "node|proc|process|pid|server|client|replica|peer|acc|acceptor|voter|proposer|learner"
    "|follower|participant|worker|broker|bookie"
)
is_kind = _Field("type|typ|kind|tag|method")
is_age = _Field("age|ttl|delay")
is_everyone = _Field("all|any|anyone|everyone|broadcast|nil|none|null")

is_channel = _Phrase(
    "m(sg|essage)|.msg|net|network|chan|channel|(in|out|mail)(box|boxes)|wire|packet|rpc"
    "|in(transit|flight)|sent|mb|mbox"
)
is_queue = _Phrase("q|queue|req|request|resp|response|reply|replies|ack|signal|pipe|incoming")
is_log = _Phrase(
    "log|history|hist|trace|ledger|journal|seen|processed|rcvd|recv|received|delivered"
    "|drop|dropped|lost|discard|discarded"
)
is_count = _Phrase("msg|message|net|network|chan|channel|in(transit|flight)|pending|ack")
is_token = _Phrase("tok|token|tpos")

is_answer = _Phrase("resp|response|reply|replies|ack")

is_send = _Phrase("send|snd|resend")
is_delivery = _Phrase("receive|rcv|recv|deliver|lose")
is_receipt = _Phrase("receive|rcv|recv|deliver|handle|process")
is_disregard = _Phrase("stale|ignore")
is_loss = _Phrase(
    "drop|lose|loss|lost|crash|restart|disconnect|connectivity|partition|omit|kill|shutdown"
)
