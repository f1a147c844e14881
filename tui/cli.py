"""The `rupturewatch` command. Only the chosen subcommand's module is imported."""

import argparse
import importlib
import io
import os
import sys
from importlib.metadata import version

from detectors.problems import Problem
from tui.crashes import discreetly, tell_crash
from tui.terminal import tell

INTERRUPTED = 130
COMMANDS = {
    "demo": "play a bundled recording through the real pipeline, on the dashboard",
    "setup": "set a clinic up, from nothing to a test alert",
    "pair": "connect this computer to a clinic's service, with a one-time code",
    "serve": "run the service",
    "worker": "lend this machine to a service, for recognising speech",
    "stream": "send a microphone, a recording or a transcript as a live session",
    "watch": "open the supervisor's dashboard",
    "review": "go through a finished session's moments",
    "events": "print live events as JSON lines, or one session's from its start",
    "analyze": "run recordings or transcripts with no service",
    "sessions": "list the stored sessions",
    "assign": "change whose a stored session is, or what they consented to",
    "report": "write a session as one HTML page",
    "export": "write a session as jsonl, csv, vtt or eaf, or its verdicts as labels",
    "history": "show how a client and a trainee have got on across sessions",
    "delete": "erase a stored session",
    "forget": "erase everything about one client",
    "backup": "copy the archive to a file, even while the service runs",
    "restore": "bring sessions and people back from a backup",
    "encrypt": "encrypt the archive with a key file",
    "evaluate": "measure the alerts against labelled conversations",
    "study": "analyse what moves disclosure and emotion, over many sessions",
    "learn": "train the alliance model on a label of your own sessions",
    "people": "add the people, rooms and programs that may connect, and give them codes or tokens",
    "audit": "list who viewed, exported, changed or deleted what",
    "doctor": "check the microphone, the models, and how many rooms this machine can carry",
}


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="rupturewatch",
        description="Listens to therapy training sessions and alerts a supervisor to ruptures and interpolation.",
        epilog="A teaching aid: not a medical device or a crisis monitor.",
    )
    parser.add_argument("--version", action="version", version=version("rupturewatch"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, does in COMMANDS.items():
        own = commands.add_parser(name, help=does, description=does, allow_abbrev=False)
        if [name] == arguments[:1]:
            module = importlib.import_module(f"tui.commands.{name}")
            module.arguments(own)
            own.set_defaults(run=module.run)
    return parser.parse_args(arguments)


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with discreetly():
            options = _parse(sys.argv[1:] if arguments is None else arguments)
            return int(options.run(options) or 0)
    except Problem as problem:
        tell(str(problem))
    except BrokenPipeError:  # `| head` has seen enough; keep Python from trying to flush again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        tell(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        tell_crash(error)
    return 1
