"""Figures as a finding or a plot says them."""

from __future__ import annotations


def amount(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def percent(part: float) -> str:
    """To two digits, so that a rare action does not read as 0%."""
    if 0 < part < 1e-6:
        return "under 0.0001%"
    return f"{part * 100:.0f}%" if part >= 0.0995 else f"{part * 100:.2g}%"


def seconds(time: float) -> str:
    if time < 59.5:
        return f"{round(time, 3):.2g} s"
    minutes, rest = divmod(round(time), 60)
    if minutes < 60:
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    return f"{minutes // 60} h {minutes % 60} min"


def short(number: float) -> str:
    """To three digits: 0.25, 12.9k, 30.3M."""
    rounded = float(f"{number:.3g}")
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if rounded >= size:
            return f"{rounded / size:g}{suffix}"
    return f"{rounded:g}"
