"""Check a plain object after each call of one of its methods.

While an object is watched, its class has wrappers that look the object up by identity. The object
itself is untouched, so it may have slots, and it compares, copies and pickles as it did.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, partialmethod, singledispatchmethod, wraps
from inspect import getattr_static, isasyncgenfunction, iscoroutinefunction, isgeneratorfunction
from types import FunctionType, MethodDescriptorType, WrapperDescriptorType
from typing import Any

from riata.runtime.watching import Subject, Watch, warn_of_idleness

_METHODS = FunctionType, MethodDescriptorType, WrapperDescriptorType
_MAKERS = partialmethod, singledispatchmethod
"""These are not callable themselves, but give a method."""
_patches: dict[tuple[type, str], _Patch] = {}
_patching = threading.RLock()
_calls: ContextVar[tuple[set[_Hook], ...]] = ContextVar("riata_calls", default=())
"""The calls that enclose this one. Each is emptied when it ends, since a task may outlive it."""


def watch_object(
    model: object, methods: Iterable[str] | None = None, *, clock: Callable[[], Any] | None = None
) -> Watch:
    """Switch checking on for one object.

    It is checked at once in the context `init`. Whenever a call of a method returns or raises,
    it is checked with the method's name as the context. Calls within such a call are not checked.

    Args:
        model: The object.
        methods: The names of the methods; by default all public ones that are not generators.
        clock: Gives the time of each check, as `time.monotonic` does. `within_time` needs it.
    """
    cls, watch = type(model), Watch()
    subject = watch._subject(model)
    if methods is None:
        names = [name for name in dir(cls) if name[0] != "_" and _is_method(cls, name)]
    else:
        names = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    for name in names:
        if not _is_method(cls, name):
            raise ValueError(f"{cls.__name__} has no plain or async method {name!r} to watch")
    if not names:
        raise ValueError(f"{cls.__name__} has no method to watch")
    warn_of_idleness([model], ["init", *names], "watch_object")
    hook = _Hook(subject, clock)
    with _patching:
        if any(id(model) in patch.hooks for patch in _patches.values()):
            raise ValueError("this object is already watched")
        hook.observe("init")
        for name in names:
            patch = _patches.get((cls, name)) or _Patch(cls, name)
            patch.hooks[id(model)] = hook
            watch._undo.append(partial(patch.release, model))
    return watch


def _is_method(cls: type, name: str) -> bool:
    found = getattr_static(cls, name, None)
    if isinstance(found, _MAKERS):
        found = found.func
    lazy = isgeneratorfunction(found) or isasyncgenfunction(found)
    return isinstance(found, _METHODS) and not lazy and any(name in vars(c) for c in cls.__mro__)


class _Hook:
    def __init__(self, subject: Subject, clock: Callable[[], Any] | None) -> None:
        self._subject, self._clock = subject, clock
        self._turn = threading.RLock()

    def observe(self, context: str) -> None:
        with self._turn:
            self._subject.observe(context, self._clock() if self._clock else None)

    @contextmanager
    def around(self, method: str) -> Iterator[None]:
        if any(self in call for call in _calls.get()):
            yield
            return
        call = {self}
        outer = _calls.set((*filter(None, _calls.get()), call))
        # The check is inside the call, since it may use the object's methods too.
        try:
            yield
        except Exception:
            self.observe(method)
            raise
        else:
            self.observe(method)
        finally:
            call.clear()
            _calls.reset(outer)


class _Patch:
    """One method of one class, wrapped for as long as any object is watched through it."""

    def __init__(self, cls: type, name: str) -> None:
        self._cls, self._name, self._own = cls, name, vars(cls).get(name)
        self.hooks: dict[int, _Hook] = {}
        setattr(cls, name, self._wrapper(getattr_static(cls, name)))
        _patches[cls, name] = self

    def release(self, model: object) -> None:
        with _patching:
            del self.hooks[id(model)]
            if self.hooks:
                return
            del _patches[self._cls, self._name]
            if self._own is None:
                delattr(self._cls, self._name)
            else:
                setattr(self._cls, self._name, self._own)

    def _wrapper(self, method: Any) -> Callable[..., Any]:
        cls: Any = self._cls
        name, hooks = self._name, self.hooks

        def inherited(model: object, /, *arguments: Any, **options: Any) -> Any:
            return getattr(super(cls, model), name)(*arguments, **options)

        def made(model: object, /, *arguments: Any, **options: Any) -> Any:
            return method.__get__(model, type(model))(*arguments, **options)

        original = inherited if self._own is None else method if callable(method) else made
        function = method.func if isinstance(method, _MAKERS) else method

        def call(model: object, /, *arguments: Any, **options: Any) -> Any:
            if (hook := hooks.get(id(model))) is None:
                return original(model, *arguments, **options)
            with hook.around(name):
                return original(model, *arguments, **options)

        async def call_async(model: object, /, *arguments: Any, **options: Any) -> Any:
            if (hook := hooks.get(id(model))) is None:
                return await original(model, *arguments, **options)
            with hook.around(name):
                return await original(model, *arguments, **options)

        return wraps(function)(call_async if iscoroutinefunction(function) else call)
