"""`rupturewatch assign`"""

from argparse import ArgumentParser, Namespace

from msgspec.structs import replace

from detectors.events.remarks import Reassigned
from live.access import OWNER
from live.archive.store import opened
from live.home import Home
from tui import options as shared
from tui.terminal import tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION")
    shared.particulars(parser)
    parser.epilog = "What is not given stays as it is. Taking back consent to audio erases the audio."


def run(options: Namespace) -> None:
    with opened(Home.of_user()) as store:
        was = store.existing(options.session).particulars
        if options.particular_trainee and store.roll.named(options.particular_trainee):
            was = replace(was, supervisor="")  # it goes to the new trainee's own, unless one is given
        store.remark(options.session, Reassigned(shared.given_particulars(options, was)), OWNER.name)
        store.audit(OWNER.name, "reassigned", options.session)
        now = store.existing(options.session).particulars
    tell(
        f"trainee {now.trainee or '(none)'}, client {now.client or '(none)'}, supervisor {now.supervisor or '(none)'}; "
        f"consent to {', '.join(['analysis', *now.consent_to])}"
    )
