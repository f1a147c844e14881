"""Printing: results to standard output, everything else to standard error."""

import json
import re
import sys
from datetime import datetime
from typing import TYPE_CHECKING, Any

from detectors.problems import Problem

if TYPE_CHECKING:
    from tqdm import tqdm

# Control characters, and those that reorder the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else "", text)


def meter(level: float, width: int) -> str:
    """`level` runs from 0 to 1."""
    return ("█" * round(level * width)).ljust(width, "·")


def date_and_time(unix: float) -> str:
    return f"{datetime.fromtimestamp(unix):%Y-%m-%d %H:%M}"


def say(line: str, end: str = "\n") -> None:
    print(printable(line), end=end, file=sys.stderr, flush=True)


def tell(message: str) -> None:
    say(f"rupturewatch: {message}")


def tell_link(up: bool) -> None:
    tell("connected to the service" if up else "lost the service; trying again")


def print_json(event: dict[str, Any]) -> None:
    print(json.dumps(event), flush=True)


def at_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def ask(question: str) -> str:
    """With no terminal, nothing is asked and the answer is empty."""
    if not at_terminal():
        return ""
    say(question, end=" ")
    return sys.stdin.readline().strip()


def agrees(question: str, default: bool) -> bool:
    answers = {"": default, "y": True, "yes": True, "n": False, "no": False}
    while (answer := ask(f"{question} [{'Y/n' if default else 'y/N'}]").lower()) not in answers:
        say("Type y or n.")
    return answers[answer]


def confirm(question: str, otherwise: str) -> None:
    """Raises unless a person at a terminal says yes."""
    if ask(f"{question} [y/N]").lower() not in ("y", "yes"):
        raise Problem(otherwise)


def progress(label: str, total: float | None, unit: str) -> "tqdm[Any]":
    """A bar on a terminal, and a line now and then in a log."""
    from tqdm import tqdm

    shown = sys.stderr.isatty()
    return tqdm(
        desc=printable(label),
        total=total and round(total),
        unit=unit,
        leave=False,
        disable=total == 1,
        delay=0.5 if shown else 20,
        mininterval=0.2 if shown else 20,
    )
