"""Every damaged input gives a result or a message, and never a fault of Riata.

RIATA_SEEDS=1000:2000 tries other seeds.
"""

import re
import shutil
from pathlib import Path
from random import Random

import pytest
from seeding import seeds

from riata.cli import group

SAMPLES = Path(__file__).parent / "samples"
TOKEN = re.compile(r"\w+|\s+|<<|>>|\|->|/\\|\\\w+|\\/|==|.")
STRANGERS = (
    *("", "\n", "\r", "\0", "\ufeff", "é", "∈", "²", "٣", '"', "\\", "'", "@", "!", "_", ",", ":"),
    *("(", ")", "[", "]", "{", "}", "<<", ">>", "(*", "[]", "{}", "null", "true", "TRUE", '"x"'),
    *("-1", "0", "1.5", "1e999", "NaN", "9" * 30, "9" * 5000, "[" * 2000, "(" * 2000, '"\\ud800"'),
)
INTERPRETED = "--engine interpreted --timeout 5"
USAGE, INTERNAL = 2, 70


def damaged(text, random):
    """The text after one to three slips, each of a token, a run of tokens or the whole tail."""
    tokens = TOKEN.findall(text)
    for _ in range(random.choice((1, 1, 2, 3))):
        at, other = random.randrange(len(tokens)), random.randrange(len(tokens))
        run = tokens[other : other + random.randint(1, 12)]
        alike = [token for token in tokens if token.isalnum() == tokens[at].isalnum()]
        replacement = random.choice(
            ([], run, [random.choice(alike)], [random.choice(alike)], [random.choice(STRANGERS)])
        )
        width = random.choice((0, 1, 1, 1, 1, 1, len(run), len(tokens) * (random.random() < 0.2)))
        tokens[at : at + width] = replacement
        tokens = tokens or [" "]
    return "".join(tokens)


@pytest.mark.parametrize(
    ("file", "command", "clean"),
    [
        ("Lift.tla", f"check Lift {INTERPRETED}", 12),
        ("Lift.tla", "typecheck Lift", 0),
        ("Lift.cfg", f"check Lift {INTERPRETED}", 12),
        ("tlc.out", "explain tlc.out --spec Lift", 0),
        ("tool.out", "explain tool.out --spec Lift", 0),
        ("dump.json", "explain dump.json --spec Lift", 0),
        ("trace.itf.json", "explain trace.itf.json --spec Lift", 0),
        ("nusmv.out", "explain nusmv.out", 0),
        ("stats.ndjson", "coverage stats.ndjson --json", 0),
        ("run.ndjson", "validate Lift run.ndjson", 0),
    ],
)
def test_damage_is_met_with_a_message(file, command, clean, tmp_path, monkeypatch, capsys):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    original = Path(file).read_text(encoding="utf-8")
    assert group.run(command.split()) == clean
    for seed in seeds(40):
        capsys.readouterr()
        Path(file).write_text(damaged(original, Random(seed)), encoding="utf-8")
        code = group.run(command.split())
        said = "".join(capsys.readouterr())
        assert code != INTERNAL and "please report" not in said, f"seed {seed}: {said}"
        if code == USAGE or code > INTERNAL:
            place = rf"{file}|Lift\.(tla|cfg)|of the trace|first state"
            assert re.search(place, said), f"seed {seed} has no place: {said}"
