"""The seeds of a random test. RIATA_SEEDS=1000:2000 chooses others than the usual ones."""

import os


def seeds(usual):
    chosen = os.environ.get("RIATA_SEEDS")
    return range(*map(int, chosen.split(":"))) if chosen else range(usual)
