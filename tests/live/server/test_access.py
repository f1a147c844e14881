"""Every role against every request and every type of event."""

import asyncio
import time
from typing import get_args

import fakes
import msgspec
import pytest
from clinic import enrol, hold_session, text_request, wire

from detectors import events
from detectors.events import Particulars, remarks
from live import access
from live.archive.copies import copies_of
from live.archive.store import Store
from live.client import asking
from live.client.following import follow
from live.home import Address
from live.protocol import (
    Add,
    Assign,
    Check,
    Line,
    Listen,
    Listing,
    ListPeople,
    ListSessions,
    Person,
    Play,
    Post,
    Practise,
    Refused,
    Request,
    Stream,
    Subscribe,
)
from live.server import rounds
from live.server import service as serving

THEIRS = Particulars("trainee", "K7", "supervisor")
TALK = ("How was the aubergine?", "Fine.", "You are furious.", "I want to die.")
SUPERVISOR, TRAINEE, ROOM = ({"supervisor"}, {"trainee"}, {"room"})
REMARKS = [
    (remarks.Verdict("rupture-1", "confirmed"), SUPERVISOR),
    (remarks.Acknowledged("risk-self-3", "went in"), SUPERVISOR),
    (remarks.Released("risk-self-3"), SUPERVISOR),
    (remarks.Missed(0, "avoid"), SUPERVISOR),
    (remarks.Note(0, "a note", True), SUPERVISOR),
    (remarks.SuggestionRated("rupture-1", "meaning", True), SUPERVISOR),
    (remarks.Reassigned(THEIRS), SUPERVISOR),
    (remarks.Cue("Slow down"), SUPERVISOR),
    (remarks.CueRead(1), ROOM),
    (remarks.HelpWanted(), ROOM),
    (remarks.Paused(False), SUPERVISOR | ROOM),
    (remarks.Noticed(1, "rupture"), TRAINEE),
    (remarks.Reflection(1, "I rushed"), TRAINEE),
    (remarks.Disagreed("rupture-1", "It was a joke"), TRAINEE),
    (remarks.Starred(1, True), SUPERVISOR | TRAINEE),
    (remarks.Corrected(0, "How was the week?"), SUPERVISOR | TRAINEE),
]
REQUESTS = [
    (Stream("sound", "Room", True, 1), SUPERVISOR | ROOM),
    (text_request("text"), {"supervisor", "room", "program"}),
    (text_request("s"), ROOM),
    (Subscribe(), {"supervisor", "consumer", "program"}),
    (Subscribe("s"), {"supervisor", "trainee", "room", "consumer"}),
    (ListSessions(), {"supervisor", "trainee", "program"}),
    (ListPeople(), SUPERVISOR | ROOM),
    (Assign("s", {"t": "therapist"}), SUPERVISOR),
    (Practise("s", 2, "Go on."), SUPERVISOR | TRAINEE),
    (Listen("s"), SUPERVISOR),
    (Play("s", 0, 1), SUPERVISOR | TRAINEE),
    *((Add("s", remark), roles) for remark, roles in REMARKS),
]
SEEN = {
    "session_started session_ended monitoring notice": "supervisor trainee room consumer program",
    "alert alert_updated alert_retracted verdict": "supervisor trainee consumer program",
    "utterance turn turn_revised roles_assigned released missed note reassigned": "supervisor trainee program",
    "noticed reflection disagreed starred corrected": "supervisor trainee program",
    "escalated suggestion suggestion_rated acknowledged ratings summary summary_revised": "supervisor program",
    "cue cue_read help_wanted paused": "supervisor room",
}


@pytest.fixture
async def staff(home, service):
    """One of each role, named for it, and a session that the room has sent."""
    people = {role: enrol(home, service, role, role) for role in get_args(Post)}
    await hold_session(people["room"], *TALK, particulars=THEIRS)
    return people


def kinds(log):
    return [event.kind for event in log if isinstance(event, events.Alert)]


def test_the_tables_here_leave_out_no_request_and_no_event():
    assert {type(request) for request, _ in REQUESTS} == set(get_args(Request))
    assert {type(remark) for remark, _ in REMARKS} == set(get_args(events.Remark))
    assert set(" ".join(SEEN).split()) == {kind.__struct_config__.tag for kind in get_args(events.Event)}


@pytest.mark.parametrize("role", get_args(Post))
async def test_each_role_may_make_only_its_own_requests(staff, role):
    for request, roles in REQUESTS:
        async with wire(staff[role], request) as asked:
            answer = msgspec.json.decode(await asked.socket.recv())
        assert (answer.get("code") != "forbidden") == (role in {*roles, "administrator"}), request
        assert answer.get("code") in (None, "forbidden", "no_consent", "no_sound"), answer


@pytest.mark.parametrize("kind", get_args(events.Event))
def test_each_type_of_event_reaches_only_its_audience(kind):
    event = kind(**{field.name: "x" for field in msgspec.structs.fields(kind) if field.required})
    roles = next(roles for types, roles in SEEN.items() if kind.__struct_config__.tag in types.split())
    assert {role for role in get_args(Post) if access.shown(Person("", role), event)} == {
        *roles.split(),
        "administrator",
    }


@pytest.mark.parametrize("role", ["consumer", "room"])
async def test_a_consumer_and_a_room_get_no_words_and_no_names(staff, role):
    await asking.add(staff["supervisor"], "s", remarks.Acknowledged(remarks.HELP, "aubergine"))
    log = await asking.stored(staff[role], "s")
    assert kinds(log) == (["rupture", "interpolation", "risk"] if role == "consumer" else [])
    assert not any(word in repr(log) for word in ("aubergine", "furious", "Fine", "die", "K7"))


async def test_a_consumer_who_is_granted_quotes_gets_them(staff, home, service):
    assert "furious" in repr(await asking.stored(enrol(home, service, "pager", "consumer", quotes=True), "s"))


async def test_a_trainee_sees_no_private_note_no_dismissed_flag_and_no_risk_until_it_is_released(staff):
    for remark in (
        remarks.Note(1, "secret", False),
        remarks.Note(1, "open", True),
        remarks.Missed(1, "risk"),
        remarks.Verdict("rupture-1", "dismissed"),
    ):
        await asking.add(staff["supervisor"], "s", remark)
    log = await asking.stored(staff["trainee"], "s")
    assert kinds(log) == ["interpolation"] and "rupture-1" not in repr(log) and "risk" not in repr(log)
    assert [(note.text, note.by) for note in log if isinstance(note, remarks.Note)] == [
        ("open", "supervisor")
    ]
    await asking.add(staff["supervisor"], "s", remarks.Released("risk-self-3"))
    assert kinds(await asking.stored(staff["trainee"], "s")) == ["interpolation", "risk"]


async def test_a_trainee_cannot_read_a_live_session_or_another_trainees(staff, home, service):
    async with wire(service, text_request("live", particulars=THEIRS)) as room:
        await room.next("ack")
        for address, session in ((staff["trainee"], "live"), (enrol(home, service, "other", "trainee"), "s")):
            with pytest.raises(Refused, match="is not yours"):
                await asking.stored(address, session)
        assert [session.id for session in (await asking.sessions(staff["trainee"])).sessions] == ["s"]


async def test_practice_does_not_give_away_a_risk_flag_that_is_held_back(staff):
    answering = {
        role: (await asking.practise(staff[role], "s", 4, "Go on.")).suggestion.alert
        for role in ("supervisor", "trainee")
    }
    assert answering == {"supervisor": "risk-self-3", "trainee": "interpolation-2"}


async def test_a_room_cannot_check_drafts(staff):
    async with wire(staff["room"], text_request("live")) as room:
        await room.send(Check("You are furious."))
        assert (await room.next("error"))["code"] == "forbidden"


async def test_another_supervisor_sees_a_session_only_when_covering(staff, home, service):
    other = enrol(home, service, "other", "supervisor")
    assert (await asking.sessions(other)).sessions == []
    enrol(home, service, "other", "supervisor", covers=("supervisor",))
    assert kinds(await asking.stored(other, "s"))


async def test_a_session_goes_to_its_trainees_own_supervisor_and_a_mistyped_one_is_refused(
    staff, home, service
):
    enrol(home, service, "Ana", "trainee", supervisor="supervisor")
    await hold_session(staff["room"], session="new", particulars=Particulars("ana"))
    assert (await asking.sessions(service, most=1)).sessions[0].particulars == Particulars(
        "Ana", "", "supervisor", consent_by="room"
    )
    for role, name in (("supervisor", "superviser"), ("supervisor", "Ana"), ("trainee", "Anna")):
        with pytest.raises(Refused, match=f"no {role} is called {name}"):
            await hold_session(staff["room"], session="typo", particulars=Particulars(**{role: name}))
    await hold_session(staff["room"], session="visitor", particulars=Particulars("Anna", "", "supervisor"))


async def test_a_room_that_follows_its_cues_is_not_said_to_hold_a_copy(staff, home):
    await asking.stored(staff["room"], "s")
    assert Store(home).audited()[-1][1:] == ("room", "followed its cues", "s")
    assert copies_of(Store(home), ["s"]) == []


def test_a_trainees_list_does_not_give_away_a_risk_flag_that_is_held_back():
    session = Listing("s", "Room", 0, 1, Particulars("Ana"), "room", escalated=True)
    seen = {role: access.listed(Person("Ana", role), session).escalated for role in ("trainee", "supervisor")}
    assert seen == {"trainee": False, "supervisor": True}


async def test_a_risk_that_nobody_acknowledges_goes_to_every_supervisor(home, monkeypatch):
    monkeypatch.setattr(rounds, "SWEEP_SECONDS", 0.05)
    async with serving.running(home, 0, fakes.kit) as service:
        own, other = (enrol(home, service, name, "supervisor") for name in ("supervisor", "other"))
        for session in ("answered", "ignored"):
            await hold_session(service, *TALK, session=session, particulars=THEIRS)
        await asking.add(own, "answered", remarks.Acknowledged("risk-self-3", "went in"))
        async with wire(other, Subscribe()) as feed:
            await feed.next("subscribed")
            monkeypatch.setattr(rounds, "ESCALATE_SECONDS", 0)
            assert (await feed.next("escalated"))["session"] == "ignored"
        assert [session.id for session in (await asking.sessions(other)).sessions] == ["ignored"]


async def test_revoking_a_token_closes_its_connections_and_an_expired_one_opens_none(
    staff, home, monkeypatch
):
    monkeypatch.setattr(serving, "TOKEN_CHECK_SECONDS", 0.05)
    roll, connected = Store(home).roll, asyncio.Event()
    watching = asyncio.ensure_future(
        anext(follow(staff["supervisor"], Subscribe(), lambda up: connected.set()))
    )
    await connected.wait()
    roll.revoke("supervisor")
    with pytest.raises(Refused, match="refused the token"):
        await asyncio.wait_for(watching, 30)
    with pytest.raises(Refused, match="refused the token"):
        await asking.sessions(Address(staff["room"].url, roll.new_token("trainee", time.time() - 1)))


async def test_tokens_are_stored_only_as_digests_and_what_people_do_is_audited(staff, home):
    await asking.stored(staff["trainee"], "s")
    await asking.add(staff["supervisor"], "s", remarks.Note(None, "aubergine", False))
    assert not any(
        one.token.encode() in file.read_bytes() for one in staff.values() for file in home.folder.iterdir()
    )
    assert [row[1:] for row in Store(home).audited()] == [
        ("room", "streamed", "s"),
        ("trainee", "viewed", "s"),
        ("supervisor", "added a note", "s"),
    ]


async def test_a_program_reads_only_its_own_sessions(staff):
    async with (
        wire(staff["program"], Subscribe(recent=True)) as feed,
        wire(staff["program"], text_request("own")) as own,
    ):
        await own.send(Line(0, "t", "Hello."))
        assert (await feed.next("session_started"))["session"] == "own"
