"""`rupturewatch history`"""

import shutil
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from detectors import wording
from detectors.course import Meeting, course
from detectors.history import History
from detectors.problems import Problem
from live.archive.names import folded
from live.protocol import Listing
from tui.dot_chart import BOTH, dot_chart
from tui.handing_out import archive
from tui.terminal import date_and_time, print_json, printable, tell

# Fixed, so that noise looks like noise. In real talk, nine sessions in ten lie between .28 and .35.
FAR_NCLID, NEAR_NCLID = 0.37, 0.25


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--trainee", metavar="NAME")
    parser.add_argument("--client-code", metavar="CODE", help="the client's pseudonym")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.epilog = "Where more than one pair fits, the pairs are listed: trainee, client's code, sessions."


def run(options: Namespace) -> None:
    with archive() as source:
        pairs = _pairs(source.listings(), options)
        if len(pairs) > 1:
            return _list(pairs, options.format)
        (((trainee, client), listings),) = pairs.items()
        histories = [History.of(source.log(listing.id)) for listing in listings]
        for listing in listings:
            source.audit("viewed", listing.id)
    if len({one.started.models.get("word_vectors") for one in histories if one.started}) > 1:
        tell("these sessions were scored with different word vectors, so their coordination does not compare")
    sessions = list(zip(listings, course(histories), strict=True))
    if options.format == "json":
        rows = [{"session": at.id, "started": at.started, **msgspec.to_builtins(one)} for at, one in sessions]
        return print_json({"trainee": trainee, "client": client, "sessions": rows})
    heading = f"== Trainee {trainee} with client {client} =="
    for line in (heading, "", *_table(sessions), *_charts([one for _, one in sessions]), *_open(sessions)):
        print(printable(line))


def _pairs(listings: list[Listing], options: Namespace) -> dict[tuple[str, str], list[Listing]]:
    """In any letter case, and spelled as in the pair's first session."""
    pairs = defaultdict(list)
    spelled: dict[tuple[str, ...], tuple[str, str]] = {}
    for listing in listings:
        pair = listing.particulars.trainee, listing.particulars.client
        asked = options.trainee or pair[0], options.client_code or pair[1]
        if all(pair) and (key := tuple(map(folded, pair))) == tuple(map(folded, asked)):
            pairs[spelled.setdefault(key, pair)].append(listing)
    if not pairs:
        named = "that" if options.trainee or options.client_code else "a"
        raise Problem(
            f"no stored session has {named} trainee and client code; "
            "`rupturewatch sessions` shows them, and `rupturewatch assign` sets them"
        )
    return pairs


def _list(pairs: dict[tuple[str, str], list[Listing]], format: str) -> None:
    rows = [(*pair, len(listings)) for pair, listings in sorted(pairs.items())]
    if format == "json":
        print_json(
            {"pairs": [dict(zip(("trainee", "client", "sessions"), row, strict=True)) for row in rows]}
        )
    else:
        print("\n".join("\t".join(printable(str(cell)) for cell in row) for row in rows))
    tell("choose one pair with --trainee and --client-code")


def _table(sessions: list[tuple[Listing, Meeting]]) -> Iterator[str]:
    yield f"{'':>3}  {'stored':<16}  rapport  so far  ruptures  open  session"
    for number, (listing, one) in enumerate(sessions, 1):
        own, so_far = (
            "-" if value is None else f"{value:.1f}" for value in (one.rapport, one.cumulative_rapport)
        )
        figures = f"{own:>7}  {so_far:>6}  {one.ruptures:>8}  {len(one.open_ruptures):>4}"
        yield f"{number:>3}  {date_and_time(listing.started):<16}  {figures}  {listing.id}"


def _charts(meetings: list[Meeting]) -> Iterator[str]:
    width = shutil.get_terminal_size().columns
    yield from ("", f"Rapport, a machine's estimate: ○ each session, ● mean so far, {BOTH} both")
    rapport = {"○": [one.rapport for one in meetings], "●": [one.cumulative_rapport for one in meetings]}
    yield from dot_chart(rapport, 1, 7, 0, width)
    yield from ("", f"Coordination (nCLiD; up is closer): t trainee follows, c client follows, {BOTH} both")
    following = {role[0]: [one.coordination[role] for one in meetings] for role in ("therapist", "client")}
    yield from dot_chart(following, FAR_NCLID, NEAR_NCLID, 2, width)


def _open(sessions: list[tuple[Listing, Meeting]]) -> Iterator[str]:
    flags = [(number, flag) for number, (_, one) in enumerate(sessions, 1) for flag in one.open_ruptures]
    yield from ("", "Ruptures with no sign of mending, to check:" if flags else "No rupture was left open.")
    for number, flag in flags:
        yield f"  session {number}, turn {flag.turn + 1}: {flag.subtype}, {wording.outcome(flag)}"
        yield from (f"    “{said.quote}”" for said in flag.evidence if said.turn == flag.turn)
