"""`rupturewatch people`"""

import time
from argparse import ArgumentParser, Namespace
from typing import get_args

from msgspec.structs import replace

from detectors.problems import Problem
from live.access import OWNER
from live.archive.codes import Codes
from live.archive.people import DAY, Roll, checked_name
from live.archive.store import opened
from live.home import Home
from live.protocol import Person, Post
from tui import options as shared
from tui.inviting import how_to_pair
from tui.terminal import printable, tell


def arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(change=None)
    actions = parser.add_subparsers(
        dest="action", metavar="ACTION", description="With none, lists everybody."
    )
    made = {}
    for name, change, does in (
        ("add", _add, "add somebody, or change their role or supervisor"),
        ("code", _code, "print a one-time code, for `rupturewatch pair` on their computer"),
        ("token", _token, "print a new token; it is shown only this once"),
        ("revoke", _revoke, "cancel their tokens and code, and close their connections"),
        ("cover", _cover, "let a supervisor stand in for others; with none, for nobody"),
        ("remove", _remove, "remove them and their tokens; their sessions stay"),
    ):
        made[name] = actions.add_parser(name, help=does, description=does, allow_abbrev=False)
        made[name].add_argument("name", metavar="NAME", type=str.strip)
        made[name].set_defaults(change=change)
    made["add"].add_argument("--role", required=True, choices=get_args(Post))
    made["add"].add_argument("--supervisor", default="", metavar="NAME", help="a trainee's own")
    made["add"].add_argument(
        "--quotes", action="store_true", help="let a consumer see alerts' quotes and reasons"
    )
    for name in ("token", "code"):
        made[name].add_argument(
            "--days", type=shared.not_negative, metavar="N", help="until the token expires (default: never)"
        )
    made["cover"].add_argument("others", nargs="*", metavar="OTHER")


def run(options: Namespace) -> None:
    if paired := (home := Home.of_user()).paired():
        raise Problem(f"this computer is paired with {paired.url}, and its people are kept there")
    with opened(home, create=True) as store:
        if options.change:
            options.change(store.roll, options)
            store.audit(OWNER.name, f"people {options.action} {options.name}")
            return
        for person in (everybody := store.roll.everybody()):
            also = (
                f"supervised by {person.supervisor}" if person.supervisor else "with quotes" * person.quotes
            )
            also = f"covers for {', '.join(person.covers)}" if person.covers else also
            print(printable(person.name), person.role, printable(also), sep="\t")
        if not everybody:
            tell("nobody has been added yet; try `rupturewatch people add NAME --role supervisor`")


def _known(roll: Roll, name: str, role: Post | None = None) -> Person:
    person = roll.named(name)
    if not person or role not in (None, person.role):
        raise Problem(f"no {role or 'person'} is called {name}; `rupturewatch people` lists everybody")
    return person


def _add(roll: Roll, options: Namespace) -> None:
    name = checked_name(options.name)
    supervisor = options.supervisor and _known(roll, options.supervisor, "supervisor").name
    before = roll.named(name) or Person(name, options.role)
    roll.save(replace(before, role=options.role, supervisor=supervisor, quotes=options.quotes))


def _token(roll: Roll, options: Namespace) -> None:
    expires = None if options.days is None else time.time() + options.days * DAY
    print(roll.new_token(_known(roll, options.name).name, expires))


def _code(roll: Roll, options: Namespace) -> None:
    home = Home.of_user()
    print(Codes(home).new(_known(roll, options.name).name, options.days), flush=True)
    tell(how_to_pair(home))


def _revoke(roll: Roll, options: Namespace) -> None:
    Codes(Home.of_user()).cancel(name := _known(roll, options.name).name)
    roll.revoke(name)


def _cover(roll: Roll, options: Namespace) -> None:
    covers = tuple(_known(roll, other, "supervisor").name for other in options.others)
    roll.save(replace(_known(roll, options.name, "supervisor"), covers=covers))


def _remove(roll: Roll, options: Namespace) -> None:
    person = _known(roll, options.name)
    if left := [one.name for one in roll.everybody() if one.supervisor == person.name]:
        raise Problem(f"{person.name} still supervises {', '.join(left)}; give them another supervisor first")
    Codes(Home.of_user()).cancel(person.name)
    roll.remove(person.name)
