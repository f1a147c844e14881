"""`rupturewatch people`"""

import time
from argparse import ArgumentParser, Namespace
from typing import get_args

from msgspec.structs import replace

from detectors.problems import Problem
from live.access import OWNER
from live.archive.codes import Codes
from live.archive.people import DAY, Roll, checked_name
from live.archive.store import Store, opened
from live.home import Home
from live.protocol import Person, Post
from tui import options as shared
from tui.commands.columns import print_rows
from tui.handing_out import counted
from tui.inviting import how_to_pair
from tui.terminal import tell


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
    with opened(Home.of_user(), create=True) as store:
        if options.change:
            options.change(store, options)
            store.audit(OWNER.name, f"people {options.action} {options.name}")
            return
        everybody = store.roll.everybody()
        print_rows(("name", "role", "access", ""), (_row(store.roll, person) for person in everybody))
        if not everybody:
            tell("nobody has been added yet; try `rupturewatch people add NAME --role supervisor`")


def _row(roll: Roll, person: Person) -> tuple[str, ...]:
    access = "can connect" if roll.has_token(person.name) else "cannot connect"
    return person.name, person.role, access, _also(person)


def _also(person: Person) -> str:
    if person.role == "trainee":
        return f"supervised by {person.supervisor or 'every supervisor'}"
    return f"covers for {', '.join(person.covers)}" if person.covers else "with quotes" * person.quotes


def _known(roll: Roll, name: str, role: Post | None = None) -> Person:
    person = roll.named(name)
    if not person or role not in (None, person.role):
        raise Problem(f"no {role or 'person'} is called {name}; `rupturewatch people` lists everybody")
    return person


def _save(roll: Roll, person: Person) -> None:
    roll.save(person)
    tell(", ".join(filter(None, (f"{person.name}: {person.role}", _also(person)))))


def _add(store: Store, options: Namespace) -> None:
    roll, name = store.roll, checked_name(options.name)
    for flag, role in (("supervisor", "trainee"), ("quotes", "consumer")):
        if getattr(options, flag) and options.role != role:
            raise Problem(f"--{flag} is only for a {role}")
    supervisor = options.supervisor and _known(roll, options.supervisor, "supervisor").name
    before = roll.named(name) or Person(name, options.role)
    if before.role != options.role:
        _let_go(store, before)
        before = replace(before, covers=())
    _save(roll, replace(before, role=options.role, supervisor=supervisor, quotes=options.quotes))


def _token(store: Store, options: Namespace) -> None:
    expires = None if options.days is None else time.time() + options.days * DAY
    print(store.roll.new_token(_known(store.roll, options.name).name, expires))


def _code(store: Store, options: Namespace) -> None:
    home = Home.of_user()
    print(Codes(home).new(_known(store.roll, options.name).name, options.days), flush=True)
    tell(how_to_pair(home))


def _revoke(store: Store, options: Namespace) -> None:
    Codes(Home.of_user()).cancel(name := _known(store.roll, options.name).name)
    store.roll.revoke(name)
    tell(f"{name} can no longer connect from any computer; `rupturewatch people code` lets them pair again")


def _cover(store: Store, options: Namespace) -> None:
    covers = tuple(_known(store.roll, other, "supervisor").name for other in options.others)
    _save(store.roll, replace(_known(store.roll, options.name, "supervisor"), covers=covers))


def _remove(store: Store, options: Namespace) -> None:
    _let_go(store, person := _known(store.roll, options.name))
    Codes(Home.of_user()).cancel(person.name)
    store.roll.remove(person.name)
    tell(f"removed {person.name}")


def _let_go(store: Store, person: Person) -> None:
    """Before somebody leaves their role: what they supervise must not be left unwatched unawares."""
    everybody = store.roll.everybody()
    if left := [one.name for one in everybody if one.supervisor == person.name]:
        raise Problem(f"{person.name} still supervises {', '.join(left)}; give them another supervisor first")
    theirs = sum(session.particulars.supervisor == person.name for session in store.listings())
    if theirs and not any(person.name in one.covers for one in everybody):
        tell(
            f"{counted(theirs, 'session')} of {person.name}'s will be seen by no supervisor; "
            "`rupturewatch assign SESSION --supervisor NAME` hands one on"
        )
