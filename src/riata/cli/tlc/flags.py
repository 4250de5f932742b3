"""Read the arguments of TLC, and those of the Java that would have run it."""

from __future__ import annotations

import os
import re
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from riata.api.arguments import MAX_WORKERS
from riata.core.atomic import try_writing
from riata.engines.simulation.settings import MAX_LENGTH, MAX_NUMBER

USAGE = """\
Usage: riata tlc [OPTIONS] SPEC
       riata tlc launcher DIR    write DIR/bin/java and DIR/bin/tlc, which run Riata

SPEC is a module, or a model of the Toolbox (.launch). The options are TLC's:

  -config FILE           the model  [default: SPEC.cfg]
  -workers N|auto        [default: 1]
  -deadlock              do not check for deadlock
  -continue              go on after a violation
  -inv EXPR, -invlevel N, -postCondition MODULE!NAME
                         check this too
  -simulate [num=N][,file=PREFIX], -depth N, -seed N, -aril N
                         check random behaviours
  -tool                  mark each message with its code
  -coverage MINUTES      count the steps of each action
  -difftrace, -nowarning, -suppressMessages CODES, -userFile FILE, -metadir DIR
  -dump [dot[,actionlabels][,colorize]] FILE, -dumpTrace json FILE
  -XmxSIZE, -cp PATH, -DTLA-Library=PATH, -Dtlc2.TLC.stopAfter=SECONDS
                         as Java takes them
  --count-repeats        generate a state once for each way a guard is true, as TLC does
  --allow-exec           let the spec run programs (IOUtils)
  --allow-write DIR      let the spec write files in this folder too

Flags about fingerprints and checkpoints are accepted, and do nothing.
"""
_IDLE_SWITCHES = {"-modelcheck", "-cleanup", "-gzip", "-terse", "-debug", "-nogeneratespecte"}
_IDLE_SWITCHES |= {"-note", "-nogeneratespectebin", "-notebin"}
_IDLE_OPTIONS = {"-lncheck", "-fpmem", "-tespecoutdir"}
_IDLE_NUMBERS = {"-fp", "-fpbits", "-checkpoint", "-maxsetsize"}
_REFUSED = {
    "-dfid": "use  riata check --length N  to bound the search",
    "-recover": "Riata cannot read TLC's checkpoints; use  riata check --checkpoint DIR",
    "-loadtrace": "use  riata explain FILE --spec SPEC  to follow a trace",
    "-debugger": "use  riata explore SPEC  to step through a spec",
    "-generatespecte": "use  riata eval --trace FILE  to evaluate expressions on a trace",
    "-view": "give the cfg an ALIAS to choose what a trace shows",
    "-messagesaserrors": "Riata's warnings do not have TLC's codes",
    "-Dtlc2.overrides.TLCOverrides": "Java overrides of operators are not loaded",
    "-Dtlc2.tool.Simulator.rl": "use  riata simulate --guided",
    "-Dtlc2.tool.Simulator.rlaction": "use  riata simulate --guided",
}
_JAVA_SWITCH = re.compile(r"-[DX].+|-(ea|da|(en|dis)ableassertions)(:.*)?|-server|--add-\w+=.*")
CLASS_PATH = ("-cp", "-classpath", "--class-path")


class Refused(Exception):
    """The command line cannot be carried out."""


@dataclass
class Flags:
    spec: str | None = None
    config: str | None = None
    lib: list[Path] = field(default_factory=list)
    workers: int | None = 1
    memory: int | None = None
    scratch: Path | None = None
    timeout: int | None = None
    progress_seconds: int = 60
    check_deadlock: bool | None = None
    goes_on: bool = False
    invariants: list[str] = field(default_factory=list)
    postconditions: list[str] = field(default_factory=list)
    allow_exec: bool = False
    counts_repeats: bool = False
    allow_write: tuple[str, ...] = ()
    seed: int | None = None
    simulates: bool = False
    runs: int | None = None
    """For each worker."""
    depth: int = 100
    aril: int = 0
    behaviour_prefix: str | None = None
    tool: bool = False
    coverage: bool = False
    differences: bool = False
    warns: bool = True
    suppressed: set[int] = field(default_factory=set)
    user_file: Path | None = None
    dump: Path | None = None
    dump_style: list[str] = field(default_factory=list)
    """Empty for a list of states; otherwise `dot` and its options."""
    json_trace: Path | None = None
    binary_trace: str | None = None


def read_flags(arguments: list[str]) -> Flags:
    flags, rest = Flags(), deque(arguments)
    while rest:
        word = rest.popleft()
        if reason := _REFUSED.get(word.lower()):
            raise Refused(f"{word} is not supported: {reason}")
        if not word.startswith("-"):
            if flags.spec is not None:
                raise Refused(f"more than one input files: {flags.spec} and {word}")
            flags.spec = word
        elif not (_read_tlc(word, rest, flags) or read_java(word, rest, flags)):
            raise Refused(f"unrecognized option: {word}")
    if not flags.spec:
        raise Refused("Missing input TLA+ module.")
    if flags.simulates and (flags.dump or flags.goes_on):
        raise Refused(f"{'-dump' if flags.dump else '-continue'} is not supported with -simulate")
    return flags


def _read_tlc(flag: str, rest: deque[str], flags: Flags) -> bool:
    def number(least: int = 0, most: int = 2**63 - 1) -> int:
        return _number(flag, _value(flag, rest), least, most)

    match flag.lower():
        case "-config":
            flags.config = _value(flag, rest)
        case "-workers":
            text = _value(flag, rest).strip().lower()
            flags.workers = None if text == "auto" else _number(flag, text, 1, MAX_WORKERS)
        case "-metadir":
            flags.scratch = Path(_value(flag, rest))
        case "-deadlock":
            flags.check_deadlock = False
        case "-continue":
            flags.goes_on = True
        case "-inv":
            flags.invariants.append(_value(flag, rest))
        case "-invlevel":
            flags.invariants.append(f'TLCGet("level") < {number()}')
        case "-postcondition":
            if not (named := re.fullmatch(r"(\w+)!(\w+)", text := _value(flag, rest))):
                raise Refused(f"Module!Operator for {flag} required. Encountered: {text}")
            flags.postconditions.append(f"LET Post_ == INSTANCE {named[1]} IN Post_!{named[2]}")
        case "--count-repeats":
            flags.counts_repeats = True
        case "--allow-exec":
            flags.allow_exec = True
        case "--allow-write":
            if not os.path.isdir(folder := _value(flag, rest)):
                raise Refused(f"{flag} needs a folder, and {folder} is none")
            flags.allow_write += (folder,)
        case "-simulate" | "-generate":
            flags.simulates = True
            if rest and re.match(r"(num|file|stats|sched)=", rest[0]):
                _read_simulation(flag, rest.popleft(), flags)
        case "-depth":
            depth = number(-1)  # TLC takes -1, or a huge number, for no limit.
            flags.depth = MAX_LENGTH if depth < 0 else min(depth, MAX_LENGTH)
        case "-seed":
            flags.seed = number(-(2**63))
        case "-aril":
            flags.aril = number(0, MAX_NUMBER)
        case "-tool":
            flags.tool = True
        case "-coverage":
            flags.coverage = number() >= 0
        case "-difftrace":
            flags.differences = True
        case "-nowarning":
            flags.warns = False
        case "-suppressmessages":
            codes = _value(flag, rest).split(",")
            flags.suppressed |= {_number(flag, code.strip(), 0, 10**6) for code in codes}
        case "-userfile":
            flags.user_file = _output(_value(flag, rest))
        case "-dump":
            _read_dump(flag, rest, flags)
        case "-dumptrace":
            form, file = _value(flag, rest).lower(), _value(flag, rest)
            if form == "json":
                flags.json_trace = _output(file)
            elif form == "tlc":  # The VS Code extension asks for this in every run.
                flags.binary_trace = file
            else:
                raise Refused(f"{flag} {form} is not supported: use  {flag} json")
        case other if other in _IDLE_NUMBERS:
            number()
        case other if other in _IDLE_OPTIONS:
            _value(flag, rest)
        case other:
            return other in _IDLE_SWITCHES
    return True


def _read_simulation(flag: str, text: str, flags: Flags) -> None:
    for part in text.split(","):
        key, _, value = part.partition("=")
        if key == "num":
            flags.runs = _number("num", value, 1, 2**63 - 1)
        elif key == "file" and value:
            flags.behaviour_prefix = value
        else:
            raise Refused(f"{flag} {part} is not supported: see  riata simulate --help")
    if flags.behaviour_prefix:
        if flags.runs is None:
            raise Refused(f"{flag} file=... needs num=..., to say how many files to write")
        _output(f"{flags.behaviour_prefix}_0_0")


def _read_dump(flag: str, rest: deque[str], flags: Flags) -> None:
    text, suffix = _value(flag, rest), ".dump"
    if text.startswith("class,"):
        raise Refused(f"{flag} class is not supported: Riata runs no Java code")
    if rest and text.split(",")[0] == "dot":
        flags.dump_style, text, suffix = text.lower().split(","), rest.popleft(), ".dot"
        for style in set(flags.dump_style) - {"dot", "actionlabels", "colorize", "snapshot"}:
            raise Refused(f"{flag} dot,{style} is not supported")
    flags.dump = _output(text.removesuffix(suffix) + suffix)


def read_java(flag: str, rest: deque[str], flags: Flags) -> bool:
    """False if this is no option of Java's. Most of them only tune its virtual machine."""
    key, _, value = flag.partition("=")
    if key in _REFUSED and value != "false":
        raise Refused(f"{key} is not supported: {_REFUSED[key]}")
    if flag in CLASS_PATH or key == "-DTLA-Library":
        paths = (_value(flag, rest) if flag in CLASS_PATH else value).split(os.pathsep)
        flags.lib += [Path(path) for path in paths if os.path.isdir(path)]
    elif key == "-Dtlc2.TLC.stopAfter":
        flags.timeout = max(_number(key, value, -1, 10**9), 0) or None
    elif key == "-Dtlc2.TLC.progressInterval":
        flags.progress_seconds = _number(key, value, 1, 10**9)
    elif flag.startswith("-Xmx"):
        if not (size := re.fullmatch(r"([1-9]\d{0,17})([kmgt]?)", flag[4:].lower(), re.ASCII)):
            raise Refused(f"Invalid maximum heap size: {flag}")
        flags.memory = int(size[1]) * 1024 ** " kmgt".index(size[2] or " ")
    else:
        return bool(_JAVA_SWITCH.fullmatch(flag))
    return True


def module_file(name: str) -> Path:
    return Path(f"{name.removesuffix('.tla')}.tla")


def _value(flag: str, rest: deque[str]) -> str:
    if not (rest and rest[0].strip()):
        raise Refused(f"{flag} needs a value")
    return rest.popleft()


def _number(flag: str, text: str, least: int, most: int) -> int:
    if not (re.fullmatch(r"-?\d{1,19}", text, re.ASCII) and least <= int(text) <= most):
        raise Refused(f"{flag} needs an integer from {least} to {most}. But encountered {text}")
    return int(text)


def _output(file: str) -> Path:
    path = Path(file)
    if path.suffix in (".tla", ".cfg", ".launch"):
        raise Refused(f"{file} is the name of a spec's file, not of an output")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try_writing(path)
    except OSError as error:
        raise Refused(f"cannot write {file}: {error.strerror}") from None
    return path
