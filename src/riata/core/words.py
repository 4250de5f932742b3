"""Numbers as a person would say them."""

from __future__ import annotations


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.2f} s"
    minutes, whole = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {whole} s" if minutes else f"{whole} s"


def size(octets: int) -> str:
    """In the units of `--memory`."""
    return f"{octets / 2**30:.1f}G" if octets >= 2**30 else f"{octets / 2**20:.0f}M"
