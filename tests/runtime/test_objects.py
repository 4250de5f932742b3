"""The adapter for the methods of a plain object."""

import asyncio
import pickle
import threading
from dataclasses import dataclass
from functools import partialmethod, singledispatchmethod

import pytest

from riata.runtime import (
    StrictVerificationFailed,
    check,
    check_with,
    clear_checks,
    eventually,
    monitor,
    number,
    watch_object,
)


@check_with(lambda account, errors: errors.add("balance", account.statement()))
@dataclass(slots=True)
class Account:
    balance: int = 0

    def add(self, amount):
        self.balance += amount
        return self.balance

    def exchange(self, amount):
        self.add(-amount)
        self.add(amount)

    def fail(self):
        self.balance = -1
        raise KeyError

    async def wire(self, amount):
        await asyncio.sleep(0)
        self.add(amount)

    def later(self, amount):
        return asyncio.ensure_future(self.wire(amount))

    def hold(self, meanwhile):
        meanwhile.start()
        meanwhile.join()

    def statement(self):
        return f"has {self.balance}"


def seen(watch):
    return [(found.context, found.value) for found in watch.violations]


def test_only_the_outermost_call_on_the_watched_object_is_checked():
    account, other = Account(), Account()
    with watch_object(account) as watch:
        assert account.add(amount=5) == 5
        account.exchange(9)
        other.add(1)
    account.add(1)
    assert seen(watch) == [("init", 0), ("add", 5), ("exchange", 5)]


def test_a_call_that_raises_is_checked():
    with watch_object(account := Account()) as watch, pytest.raises(KeyError):
        account.fail()
    assert seen(watch)[1:] == [("fail", -1)]


def test_async_methods_are_checked_when_they_finish():
    async def work():
        await asyncio.gather(account.wire(1), account.wire(2))
        await account.later(4)

    with watch_object(account := Account()) as watch:
        # This thread may have Playwright's event loop.
        account.hold(threading.Thread(target=asyncio.run, args=(work(),)))
    assert seen(watch)[1:-1] == [("wire", 1), ("wire", 3), ("later", 3), ("wire", 7)]


def test_a_call_on_another_thread_is_not_taken_for_an_inner_one():
    with watch_object(account := Account()) as watch:
        account.hold(threading.Thread(target=account.add, args=(2,)))
    assert seen(watch)[1:] == [("add", 2), ("hold", 2)]


def test_the_object_is_untouched_and_its_class_is_restored():
    class Savings(Account): ...

    pickled = pickle.dumps(Account())
    before = dict(vars(Account)), dict(vars(Savings))
    accounts = Account(), Account(), Savings()
    first, second, third = map(watch_object, accounts)
    assert (pickle.dumps(accounts[0]), accounts[0]) == (pickled, Account())
    first.close()
    for account in accounts:
        account.add(1)
    assert (first.count, second.count, third.count) == (1, 2, 2)
    second.close()
    third.close()
    assert (vars(Account), vars(Savings)) == before


def test_a_check_can_name_a_method_even_a_special_or_built_in_one():
    @check("size", number(le=1), on=("append", "__iadd__"), strict=True)
    class Short(list):
        size = property(len)

    with watch_object(items := Short(), ["append", "extend", "__iadd__"]):
        items.append(1)
        items.extend([2])
        with pytest.raises(StrictVerificationFailed, match=r"\(context: '__iadd__'\)"):
            items += [3]


def test_a_clock_gives_time_to_monitors():
    @monitor(eventually("balance", within_time=10))
    @clear_checks
    class Dormant(Account): ...

    with watch_object(account := Dormant(), clock=iter([0, 10, 11]).__next__) as watch:
        account.add(0)
        account.add(1)
    assert [(found.context, found.time) for found in watch.violations] == [("add", 11)]


def test_a_strict_failure_at_the_start_leaves_nothing_behind():
    @check("balance", number(positive=True), strict=True)
    class Funded(Account): ...

    with pytest.raises(StrictVerificationFailed, match=r"\(context: 'init'\)"):
        watch_object(Funded())
    assert "add" not in vars(Funded)


def test_misuse_is_refused_or_warned_of():
    @check("balance", number(), on="fail")
    class Frail(Account): ...

    with pytest.raises(ValueError, match="no plain or async method 'ad'"):
        watch_object(Account(), ["ad"])
    with pytest.raises(TypeError, match="not the class Account"):
        watch_object(Account)
    with watch_object(account := Account()), pytest.raises(ValueError, match="already watched"):
        watch_object(account)
    with pytest.warns(UserWarning, match="'fail', which watch_object never reports"):
        watch_object(Frail(), "add").close()


@pytest.mark.parametrize("inherited", [False, True])
def test_methods_that_functools_makes_are_watched(inherited):
    @check("level", number(ge=0))
    class Tank:
        level = 0

        @singledispatchmethod
        def add(self, amount):
            self.level += amount

        @add.register
        def _(self, amount: str):
            self.level += int(amount)

        def _set(self, level):
            self.level = level

        drain = partialmethod(_set, -5)

    tank = type("Vat", (Tank,), {})() if inherited else Tank()
    with watch_object(tank) as watch:
        tank.add("-1")
        tank.drain()
    assert [(v.context, v.value) for v in watch.violations] == [("add", -1), ("drain", -5)]
    assert isinstance(vars(Tank)["add"], singledispatchmethod)
