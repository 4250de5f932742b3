"""Lines of statistics files, as the two simulators write them."""

import json

from riata.core.samples import Riata, Sample


def own_sample(duration, seed=1, **figures):
    """A thousand states a second, unless the figures say otherwise."""
    usual = {"traces": round(10 * duration), "generated": round(1000 * duration)}
    return Sample(duration, riata=Riata(0.008, 0.008, seed, 2), **usual | figures)


def tlc_line(duration, **figures):
    """What TLC writes without its extended statistics, unless the figures say otherwise."""
    record = {
        "traces": 10 * duration,
        "duration": duration,
        "generated": 1000 * duration,
        "behavior": {"actions": {}, "id": 10 * duration},
        "worker": 0,
        "distinct": -1,
        "distinctvalues": -1,
        "retries": -1,
        "actions": {},
        "levelmean": 23,
        "levelvariance": 49,
    }
    return json.dumps(record | figures, separators=(",", ":")) + "\n"


def queue_sample(second, seed=1, drops=1):
    """A run in which `items` keeps growing, `open` is stuck, Drop is rare and Crash is dead."""
    return own_sample(
        second,
        seed,
        distinct=500 * second,
        distinctvalues={"items": 400 * second, "open": 2},
        retries=30 * second,
        actions={"Put": 600 * second, "Get": 399 * second, "Drop": drops * second, "Crash": 0},
        levelmean=100,
        levelvariance=4,
    )


def queue_lines(*seconds, **options):
    return "".join(queue_sample(second, **options).line() for second in seconds)
