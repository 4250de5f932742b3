"""The commands, and the last line that each of them prints."""

from __future__ import annotations

import io
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click

from riata import __version__
from riata.apalache import VERSION
from riata.apalache.outcomes import ERROR, OK
from riata.apalache.settings import SettingsError
from riata.cli.apalache.flags import ENVIRONMENT, FLAGS, SWITCH, resolve
from riata.cli.outcome import unexpected
from riata.cli.streams import write_aside, write_output
from riata.views.diagnostic import diagnostic_lines
from riata.views.screen import Screen

_COMMANDS = {
    "parse": ("FILE", "Parse a spec, and flatten it into one module."),
    "typecheck": ("FILE", "Parse a spec and infer its types."),
    "check": ("FILE", "Search all executions up to a length."),
    "simulate": ("FILE", "Check along random symbolic runs."),
    "test": ("FILE BEFORE ACTION ASSERTION", "Test one step of an action."),
    "transpile": ("FILE", "Translate reTLA to VMT."),
    "tracee": ("FILE", "Evaluate operators along a trace."),
    "server": ("", "Serve gRPC or JSON-RPC on loopback."),
    "config": ("", "Has no effect."),
}


@click.group(context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100})
def _group() -> None:
    """Stand in for apalache-mc, with its commands, flags, files and exit codes."""


@_group.command("version")
def _version() -> None:
    """Print the version of Apalache whose interface this is."""
    write_output(f"{VERSION}\n")
    write_aside(f"(riata {__version__}, standing in for Apalache)\n")


@_group.command("launcher")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def _launcher(folder: Path) -> None:
    """Write a script named apalache-mc into DIR that runs Riata."""
    from riata.cli.launchers import write_launcher

    path = write_launcher(folder, "apalache-mc", ["apalache"])
    write_output(Screen.of(sys.stdout).printable(f"Wrote {path}") + "\n")


class _ExitCode(NamedTuple):
    """A command's exit code. After showing a help text, click gives a plain 0."""

    code: int


def _command(name: str, operands: str, help: str) -> click.Command:
    def invoke(**given: Any) -> _ExitCode:
        from riata.cli.apalache.running import run

        file, *operators = [given.pop(each.lower()) for each in operands.split()] or [None]
        chosen: dict[str, object] = {"source": Path(file)} if file is not None else {}
        if operators:
            chosen |= {"init": operators[0], "next": operators[1], "inv": (operators[2],)}
        typed = {key.replace("_", "-"): text for key, text in given.items()}
        flags = {
            key: FLAGS[name][key].separator.join(text) if isinstance(text, tuple) else text
            for key, text in typed.items()
            if text not in (None, ())
        }
        return _ExitCode(run(name, resolve(name, flags, chosen), click.get_current_context().obj))

    params: list[click.Parameter] = [click.Argument([each]) for each in operands.split()]
    for flag, (value, text, separator) in FLAGS[name].items():
        variable = ENVIRONMENT.get(flag)
        option = click.Option(
            [f"--{flag}"],
            metavar=value,
            help=text,
            envvar=variable,
            show_envvar=bool(variable),
            multiple=bool(separator),
        )
        params.append(option)
    return click.Command(name, callback=invoke, params=params, help=help)


for _name, (_operands, _help) in _COMMANDS.items():
    _group.add_command(_command(_name, _operands, _help))


def _usual(arguments: list[str]) -> list[str]:
    """The arguments as click takes them. A switch has a value only after `=`."""
    match arguments:
        case [] | ["help", *_]:
            return [*arguments[1:], "--help"]
        case ["--version"]:
            return ["version"]
    # Flags may come before the command.
    at = next((at for at, each in enumerate(arguments) if not each.startswith("--")), 0)
    if arguments[at] in FLAGS:
        arguments = [arguments[at], *arguments[:at], *arguments[at + 1 :]]
    switches = {f"--{n}" for n, flag in FLAGS.get(arguments[0], {}).items() if flag.value == SWITCH}
    bare = [each.removesuffix("=") for each in arguments]
    return [f"{b}=true" if b in switches else each for b, each in zip(bare, arguments, strict=True)]


def main(arguments: list[str]) -> int:
    screen = Screen.of(sys.stdout)
    usual = _usual(arguments)
    try:
        ran = _group.main(usual, "riata apalache", standalone_mode=False, obj=arguments)
        if not isinstance(ran, _ExitCode):
            return OK
        code, lines = ran.code, []
    except click.ClickException as error:
        message = io.StringIO()
        error.show(message)
        code, lines = ERROR, message.getvalue().splitlines()
    except click.Abort:
        code, lines = ERROR, ["Interrupted"]
    except SettingsError as error:
        code, lines = ERROR, [f"Configuration error: {error}"]
    except OSError as error:
        code, lines = ERROR, [f"Error: cannot write {error.filename or 'a file'}: {error.strerror}"]
    except Exception as error:
        code, lines = ERROR, diagnostic_lines(unexpected(error), replace(screen, colour=False))
    lines.append("EXITCODE: OK" if code == OK else f"EXITCODE: ERROR ({code})")
    write_output("".join(f"{screen.printable(line)}\n" for line in lines))
    return code
