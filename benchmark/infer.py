"""Run `riata infer` on the protocols of endive (github.com/will62794/endive).

    python benchmark/infer.py ENDIVE/benchmarks [--only REGEX] [--tlc COMMAND]
    python benchmark/infer.py EXAMPLES/specifications --examples

Each run is given the spec, its constants and its safety property, and none of endive's predicates
or quantifiers. endive lists 30 protocols, and has specs for 28 of them; its two further specs are
run only if `--only` names them. The time is CPU time, and includes the final proof and the proof
one size up. With `--tlc`, TLC checks each invariant that was found on the reachable states.
With `--examples`, it proves the main invariant of some models of github.com/tlaplus/Examples.
"""

import argparse
import json
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

UNLISTED = {"Paxos", "peterson"}
EXAMPLES = [
    ("Bakery-Boulangerie/MCBakery", "MutualExclusion"),
    ("DiningPhilosophers/DiningPhilosophers", "ExclusiveAccess"),
    ("Prisoners_Single_Switch/Prisoner", "VictoryOK"),
    ("ReadersWriters/MC", "Safety"),
    ("allocator/SchedulingAllocator", "ResourceMutex"),
    ("byihive/VoucherTransfer", "VTPConsistent"),
    ("chang_roberts/MCChangRoberts", "Correctness"),
    ("dijkstra-mutex/DijkstraMutex.toolbox/LSpec-model/MC", "MutualExclusion"),
    ("ewd840/EWD840", "TerminationDetection"),
    ("transaction_commit/2PCwithBTM", "Consistency"),
]


def lay_out_protocol(source, folder, name, hide_types):
    """Copy a spec, and write its cfg. Give the spec, and the options for Riata."""
    settings = json.loads((source / f"{name}.config.json").read_text())
    text = (source / f"{name}.tla").read_text()
    (folder / f"{name}.tla").write_text(text.replace("TypeOK", "Typed") if hide_types else text)
    lines = settings["constants"]
    lines = lines.splitlines() if isinstance(lines, str) else lines
    # A bound on Nat is for TLC's sake, and no constant of the protocol. Only TLC uses a constraint.
    constants = "\n".join(line for line in lines if not line.startswith("Nat <-"))
    cfg = f"INIT Init\nNEXT Next\n{constants}\n{settings['constraint']}\n"
    (folder / f"{name}.cfg").write_text(cfg)
    return folder / f"{name}.tla", ["--inv", settings["safety"]]


def lay_out_example(source, folder, name, _):
    spec = source / f"{name}.tla"
    shutil.copytree(spec.parent, folder, dirs_exist_ok=True)
    return folder / spec.name, ["--inv", dict(EXAMPLES)[name]]


def infer(spec, options, seconds):
    """The document, or an empty one if the time ran out; and the CPU time."""

    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    done = subprocess.run(
        [sys.executable, "-m", "riata", "infer", spec, *options, "--json"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)),
    )
    return json.loads(done.stdout or "{}"), spent() - before


def confirm(tlc, spec, found, seconds):
    """What TLC says of the definitions as they are printed."""
    folder = spec.parent
    whole = found["definitions"].rpartition(" ==")[0].split()[-1]
    module = f"---- MODULE Confirm ----\nEXTENDS {spec.stem}\n{found['definitions']}====\n"
    (folder / "Confirm.tla").write_text(module)
    cfg = spec.with_suffix(".cfg").read_text()
    (folder / "Confirm.cfg").write_text(f"INVARIANT {whole}\n{cfg}")
    command = [*shlex.split(tlc), "-deadlock", "Confirm.tla"]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return "no error so far"
    return "confirmed" if "No error has been found" in done.stdout else "NOT CONFIRMED"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="endive's benchmarks folder")
    parser.add_argument("--examples", action="store_true", help="it is Examples/specifications")
    parser.add_argument("--only", metavar="REGEX", help="run the protocols whose names match")
    parser.add_argument("--seconds", type=int, default=60, help="the limit of each run")
    parser.add_argument("--tlc", metavar="COMMAND", help="confirm each invariant with this TLC")
    parser.add_argument("--hide-types", action="store_true", help="have TypeOK derived")
    parser.add_argument("--show", action="store_true", help="print each invariant")
    options = parser.parse_args()
    names = sorted(path.name.partition(".")[0] for path in options.folder.glob("*.config.json"))
    lay_out = lay_out_protocol
    if options.examples:
        names, lay_out = [name for name, _ in EXAMPLES], lay_out_example
    if options.only:
        names = [name for name in names if re.search(options.only, name)]
    else:
        names = [name for name in names if name not in UNLISTED]
    print(f"{'protocol':30} {'result':9} {'CPU s':>6} {'lemmas':>6}  one size up")
    proved = []
    for name in names:
        folder = Path(tempfile.mkdtemp())
        spec, flags = lay_out(options.folder, folder, name, options.hide_types)
        found, seconds = infer(spec, flags, options.seconds)
        lemmas = sum(each["lemma"] for each in found.get("conjuncts", ()))
        holds = found.get("larger", {}).get("holds")
        line = f"{name[:30]:30} {found.get('result', 'timeout'):9} {seconds:6.1f} {lemmas:6}  "
        line += {True: "holds", False: "fails", None: "-"}[holds].ljust(6)
        if found.get("result") == "ok":
            proved.append((lemmas, seconds))
            if options.tlc:
                line += confirm(options.tlc, spec, found, options.seconds)
        print(line.rstrip(), found.get("error", {}).get("message", ""), flush=True)
        if options.show:
            print(found.get("definitions", ""), flush=True)
        shutil.rmtree(folder)
    if proved:
        lemmas, seconds = zip(*proved, strict=True)
        print(
            f"Proved {len(proved)} of {len(names)}, with a median of "
            f"{statistics.median(lemmas):g} lemmas; {sum(seconds):.0f} s in all, "
            f"and at most {max(seconds):.0f} s."
        )


if __name__ == "__main__":
    main()
