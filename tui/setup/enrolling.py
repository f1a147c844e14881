"""Asks who works at the clinic, and hands out their codes."""

from collections.abc import Iterator

from detectors.problems import Problem
from live.access import OWNER
from live.archive.codes import Codes
from live.archive.people import checked_name
from live.archive.store import Store
from live.home import Home
from live.protocol import Person, Post
from tui.inviting import how_to_pair
from tui.terminal import ask, at_terminal, printable, say

AT_COMPUTERS: tuple[Post, ...] = ("supervisor", "trainee", "room")  # programs get `people token`


def enrol(store: Store) -> None:
    if not at_terminal():
        return say("There is no terminal to ask at; `rupturewatch people add` adds people and rooms.")
    say("Type one name at a time, and press Enter on an empty line to go on.")
    for role in AT_COMPUTERS:
        if known := _named(store, role):
            say(f"{role.capitalize()}s so far: {', '.join(known)}")
        for name in _new_names(store, role):
            store.roll.save(Person(name, role, _supervisor_of(store, name) if role == "trainee" else ""))
            store.audit(OWNER.name, f"people add {name}")


def pair_computers(home: Home, store: Store) -> None:
    if not (unpaired := _unpaired(store)):
        return say("Nobody is waiting to pair. For a further computer: `rupturewatch people code NAME`.")
    codes = Codes(home)
    for person in unpaired:
        if not (code := codes.waiting(person.name)):
            code = codes.new(person.name)
            store.audit(OWNER.name, f"people code {person.name}")
        print(code, f"{person.role:<10}", printable(person.name), sep="   ", flush=True)
    say(f"For each of them, {how_to_pair(home)}.")
    while at_terminal() and unpaired:
        ask("Leave this window open while they pair, then press Enter.")
        if unpaired := _unpaired(store):
            say(f"Not paired yet: {', '.join(person.name for person in unpaired)}.")
            if not ask("Type w to wait for them, or press Enter to go on:").lower().startswith("w"):
                return say("`rupturewatch people code NAME` makes a new code at any time.")


def _named(store: Store, role: Post) -> list[str]:
    return [person.name for person in store.roll.everybody() if person.role == role]


def _unpaired(store: Store) -> list[Person]:
    everybody = [one for role in AT_COMPUTERS for one in store.roll.everybody() if one.role == role]
    return [person for person in everybody if not store.roll.has_token(person.name)]


def _new_names(store: Store, role: Post) -> Iterator[str]:
    while name := ask(f"Add a {role}:"):
        try:
            if known := store.roll.named(name := checked_name(name)):
                raise Problem(f"{known.name} is here already, as a {known.role}, and stays so")
        except Problem as problem:
            say(str(problem))
        else:
            yield name


def _supervisor_of(store: Store, trainee: str) -> str:
    if len(supervisors := _named(store, "supervisor")) < 2:
        return "".join(supervisors)
    choices = {str(number): name for number, name in enumerate(supervisors, 1)}
    listed = ", ".join(f"{number} {name}" for number, name in choices.items())
    choices |= {name.casefold(): name for name in supervisors} | {"": ""}
    while (typed := ask(f"  Who supervises {trainee}? ({listed}; Enter for all):").casefold()) not in choices:
        say("  Type one of those numbers.")
    return choices[typed]
