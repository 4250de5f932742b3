"""Read a packed state as values. This makes nothing in the runtime, so it works after a halt."""

from __future__ import annotations

from collections import defaultdict
from ctypes import CDLL, c_uint32

from riata.core.values import Value, function, ordered
from riata.engines.compiled import native
from riata.engines.compiled.heap import Heap
from riata.engines.compiled.native import Division
from riata.semantics.evaluate import State


def unpacked(library: CDLL, run: int, heap: Heap, packed: int, variables: int) -> State:
    found = (c_uint32 * 3 * library.riata_list_slots(run, packed, None))()
    count = library.riata_list_slots(run, packed, found)
    contents: dict[int, dict[int, int]] = defaultdict(dict)
    for place, key, word in found[:count]:
        contents[place][key] = word

    def value_at(number: int) -> Value:
        place, own = native.PlaceSurvey(), contents[number]
        library.riata_survey_place(run, number, place)
        if 0 in own or place.division <= Division.ATOM:
            return heap.value(own.get(0) or place.first_value)
        if place.division == Division.ELEMENTS:
            return frozenset(map(heap.value, own))
        if place.division == Division.ENTRIES:
            return function({heap.value(key): heap.value(word) for key, word in own.items()})
        parts = tuple([value_at(place.first_part + index) for index in range(place.size)])
        keys = heap.value(place.shape) if place.shape else None
        if not isinstance(keys, frozenset):
            return parts
        return function(dict(zip(ordered(keys), parts, strict=True)))

    return tuple([value_at(variable) for variable in range(variables)])
