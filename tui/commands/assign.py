"""`rupturewatch assign`"""

import asyncio
from argparse import ArgumentParser, Namespace

from msgspec.structs import replace

from detectors.events import Particulars
from detectors.events.remarks import Reassigned
from detectors.problems import Problem
from live.access import OWNER
from live.archive.names import folded
from live.archive.store import Store, opened
from live.client import asking
from live.home import Address, Home
from live.protocol import Person
from tui import options as shared
from tui.handing_out import MOST_LISTED, is_owner
from tui.terminal import tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION")
    shared.particulars(parser)
    parser.epilog = (
        "What is not given stays as it is. --consent-to replaces the whole list, "
        "and taking back consent to audio erases the audio."
    )


def run(options: Namespace) -> None:
    if is_owner(home := Home.of_user()):
        with opened(home) as store:
            now = _in_archive(store, options)
    elif not (found := asyncio.run(_through_service(home.address(), options))):
        return tell(f"session {options.session} has gone to another supervisor")
    else:
        now = found
    tell(
        f"trainee {now.trainee or '(none)'}, client {now.client or '(none)'}, supervisor {now.supervisor or '(none)'}; "
        f"consent to {', '.join(['analysis', *now.consent_to])}"
    )


def _in_archive(store: Store, options: Namespace) -> Particulars:
    change = _change(options, store.existing(options.session).particulars, store.roll.everybody())
    store.remark(options.session, change, OWNER.name)
    store.audit(OWNER.name, "reassigned", options.session)
    return store.existing(options.session).particulars


async def _through_service(address: Address, options: Namespace) -> Particulars | None:
    """None if they have given it away."""

    async def listed() -> Particulars | None:
        theirs = (await asking.sessions(address, most=MOST_LISTED)).sessions
        return next((one.particulars for one in theirs if one.id == options.session), None)

    people = (await asking.people(address)).people
    if not (was := await listed()):
        raise Problem(f"you have no session {options.session}; `rupturewatch sessions` lists yours")
    await asking.add(address, options.session, _change(options, was, people))
    return await listed()


def _change(options: Namespace, was: Particulars, people: list[Person]) -> Reassigned:
    trainees = {folded(person.name) for person in people if person.role == "trainee"}
    if (trainee := options.particular_trainee) and folded(trainee) in trainees:
        was = replace(was, supervisor="")  # it goes to the new trainee's own, unless one is given
    elif trainee and trainees:
        tell(f"no trainee is called {trainee}, so none could review this session")
    return Reassigned(shared.given_particulars(options, was))
