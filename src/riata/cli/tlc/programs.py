"""The programs of `tla2tools.jar`, and a `java` that runs Riata's counterpart of each."""

from __future__ import annotations

import os
import shutil
from collections import deque
from itertools import takewhile
from pathlib import Path

from riata import __version__
from riata.cli.launchers import is_launcher, write_launcher
from riata.cli.streams import write_aside, write_output
from riata.cli.tlc.console import Console
from riata.cli.tlc.flags import (
    CLASS_PATH,
    USAGE,
    Flags,
    Refused,
    module_file,
    read_flags,
    read_java,
)
from riata.views.tlc.messages import FAILURE, Code, Message, error

_REFUSAL = 1
_IDLE_TRANSLATOR_SWITCHES = ("-nocfg", "-noold", "-unixEOL", "-reportLabels")
_OWN_SWITCHES = ("--allow-exec", "--count-repeats")
"""A launcher can carry these, since the script that calls it does not know them."""


def main(arguments: list[str]) -> int:
    try:
        match arguments:
            case ["launcher", folder, *extra] if not folder.startswith("-"):
                return _install(Path(folder), extra)
            case ["--java", *rest]:
                return _java(rest)
        return _tlc(arguments)
    except Refused as refusal:
        Console("-tool" in arguments).say(error(Code.USAGE, f"{refusal}\nSee  riata tlc -help"))
        write_aside(f"{refusal}\n" * ("-tool" in arguments))  # An editor shows only this.
        return _REFUSAL


def _tlc(arguments: list[str]) -> int:
    if {"-h", "-help", "--help"} & set(arguments):
        write_output(USAGE)
        return 0
    from riata.cli.tlc.running import Run

    return Run(read_flags(arguments)).carry_out()


def _install(folder: Path, extra: list[str]) -> int:
    for flag in (word for word in extra if word not in _OWN_SWITCHES):
        raise Refused(f"unrecognized option: {flag}")
    try:
        for name, words in (("java", ["tlc", "--java"]), ("tlc", ["tlc"])):
            write_output(f"Wrote {write_launcher(folder / 'bin', name, [*words, *extra])}\n")
    except OSError as fault:
        raise Refused(f"cannot write {fault.filename or folder}: {fault.strerror}") from None
    return 0


def _java(arguments: list[str]) -> int:
    """Any other program is left to a real Java, if there is one."""
    own = list(takewhile(_OWN_SWITCHES.__contains__, arguments))
    start = len(own)
    while (
        start < len(arguments) and arguments[start].startswith("-") and arguments[start] != "-jar"
    ):
        start += 2 if arguments[start] in CLASS_PATH else 1
    options, rest = arguments[:start], arguments[start:]
    match rest:
        case ["-jar", jar, *given] if Path(jar).name.startswith("tla2tools"):
            return _tlc([*options, *given])
        case ["tlc2.TLC", *given]:
            return _tlc([*options, *given])
        case ["tla2sany.SANY", *given]:
            return _sany(_lib(options[len(own) :]), given)
        case ["pcal.trans", *given]:
            return _translate(given)
        case ["tlc2.REPL", *given]:
            from riata.cli.group import run

            return run(["eval", *["--allow-exec"] * ("--allow-exec" in own), *given])
    if not rest and {"-version", "--version"} & set(options):
        # The VS Code extension asks, and wants at least version 8.
        write_aside(f'Riata {__version__}, standing in for Java version "11"\n')
        return 0
    if java := _real_java():
        os.execv(java, [java, *arguments[len(own) :]])
    program = " ".join(rest[: 2 if rest[:1] == ["-jar"] else 1]) or "this"
    raise Refused(f"{program} needs a real Java; Riata runs only TLC, SANY, pcal and the REPL")


def _real_java() -> str | None:
    found = (shutil.which("java", path=folder) for folder in os.get_exec_path() if folder)
    return next((java for java in found if java and not is_launcher(Path(java))), None)


def _lib(options: list[str]) -> list[Path]:
    flags, rest = Flags(), deque(options)
    while rest:
        if not read_java(option := rest.popleft(), rest, flags):
            raise Refused(f"unrecognized option: {option}")
    return flags.lib


def _sany(lib: list[Path], arguments: list[str]) -> int:
    """Every error is a failure, though SANY itself passes some unless it has `-error-codes`."""
    from riata.api.parsing import parse
    from riata.views.tlc.parsing import is_parse_error, sany_text

    files = [word for word in arguments if word.lower() != "-error-codes"]
    for flag in (word for word in files if word.startswith("-")):
        raise Refused(f"{flag} is not supported")
    if not files:
        raise Refused("Missing input TLA+ module.")
    code = 0
    for file in map(str, map(module_file, files)):
        result = parse(file, lib=lib)
        others = [each.span.file for each in result.warnings if each.span]
        Console(False).say(Message(None, sany_text([file, *others], result.error, result.warnings)))
        if result.error and files != arguments:
            code = code or (2 if is_parse_error(result.error) else 4)
        elif result.error or result.stopped:
            code = FAILURE
    return code


def _require_termination(config: Path) -> None:
    """The reference translator would add this property to the cfg."""
    from riata.frontend.syntax import read_config, read_source

    if config.exists():
        listed = read_config(read_source(config)).sections["PROPERTY"]
        if all(word.name != "Termination" for word in listed):
            raise Refused(
                f"-termination does not change {config}: add  PROPERTY Termination  to it"
            )


def _translate(arguments: list[str]) -> int:
    """It never writes a cfg, nor replaces a translation that was edited by hand."""
    from riata.core.atomic import write_atomically
    from riata.core.diagnostics import RiataError
    from riata.core.stack import DeepCall
    from riata.frontend.pluscal.rewriting import translated
    from riata.views.tlc.parsing import translator_text

    *options, name = arguments or ["-"]
    if name.startswith("-"):
        raise Refused("pcal.trans takes its options, and then one module")
    path, command = module_file(name), [w for w in options if w not in _IDLE_TRANSLATOR_SWITCHES]
    try:
        if "-termination" in options and "-nocfg" not in options:
            _require_termination(path.with_suffix(".cfg"))
        if content := DeepCall(lambda: translated(path, command=" ".join(command))).result():
            write_atomically(path, content)
    except RiataError as fault:
        Console(False).say(Message(None, translator_text(fault.diagnostic)))
        return FAILURE
    except OSError as fault:
        raise Refused(f"cannot write {path}: {fault.strerror}") from None
    Console(False).say(Message(None, f"Translation completed.\nNew file {path} written."))
    return 0
