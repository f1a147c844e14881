import asyncio
import sys
import time
from types import SimpleNamespace

import pytest
from sounds import frames, sound
from textual.events import Key, Paste

from detectors.events import Escalated, Particulars
from detectors.events.remarks import Corrected, CueRead, HelpWanted
from detectors.problems import Problem
from live.client import asking
from live.client.sending import send_session
from live.protocol import Stream

RUPTURE = ("How was the eclipse?", "Fine.", "Go on.")
RISK = ("What is new?", "I have given the dog away.")


async def test_two_supervisors_see_each_others_verdicts(watching, open_room, enrol, store):
    lee, kim = enrol("Lee"), enrol("Kim")
    room = await open_room("Room 1", *RUPTURE)
    async with watching(kim) as other:
        await other.sees("1 to check")
        await other.click("d dismiss")
        await other.sees("✗ dismissed by Kim", "─✗─", without=["1 to check", "▲1"])
    async with watching(lee, (80, 24)) as you:
        await you.sees("✗ dismissed by Kim")
        await you.press("c")
        await you.sees("✓ confirmed by Lee", "✗ dismissed by Kim", "▲1")
        await you.press("l")
        await you.click("giveup")
        await you.sees("✎ relabelled as giveup by Lee", without=["confirmed"])
        (alert,) = store.history(room.session).flags
        await asking.add(kim, room.session, store.history(room.session).desk.verdicts[alert]["Lee"])
        await you.sees("✎ relabelled as giveup by Kim")


async def test_marks_and_notes_go_on_the_turn_at_the_cursor(service, watching, open_room, store):
    room = await open_room("Room 1", "How was it?", "It rained.", "Go on.", "That is all.")
    async with watching(service) as you:
        await you.click("It rained.")
        await you.press("m", "down", "enter")
        await you.sees("+ missed: minimal")
        await you.press("n")
        await you.write("Flat", then="escape")
        await you.press("n")
        await you.click("That is all.")  # a stray click takes neither the words nor the cursor
        await you.write(" tone.")
        await you.press("down", "N")
        await you.write("Good patience.")
        await asking.add(service, room.session, Corrected(1, "It drained me."))
        await you.sees(
            "private: Flat tone.", "shared: Good patience.", "drained me", "first heard as: It rained."
        )
        await you.press("c")
        await you.sees("There is no alert here.")
    desk = store.history(room.session).desk
    assert [(note.turn, note.shared) for note in desk.notes] == [(1, False), (2, True)]
    assert list(desk.missed) == [1]


async def test_keys_that_come_in_one_burst_are_taken_in_order(service, watching, open_room, store):
    room = await open_room("Room 1", "How was it?", "It rained.")
    async with watching(service) as you:
        await you.sees("It rained.")
        keys = [Key(key, None) for key in ["n", *"pauzx", "backspace", "left", "delete", *"se", "enter", "N"]]
        for event in [*keys, Paste("Pasted."), Key("enter", None)]:
            you.app.post_message(event)
        await you.sees("private: pause", "shared: Pasted.")
    assert [note.text for note in store.history(room.session).desk.notes] == ["pause", "Pasted."]


async def test_snoozing_quiets_a_rupture_but_risk_rings_until_acknowledged(
    service, watching, open_room, store, until, monkeypatch
):
    monkeypatch.setattr("tui.watch.app.RING_SECONDS", 0.05)
    room, other = await open_room("Room 1"), await open_room("Room 2")
    async with watching(service, (80, 24)) as you:
        await you.sees("2 live", "▌Room 1")
        await you.press("z")
        await room.say(*RUPTURE, "It rained.")
        await you.sees("snoozed", "▲1", without=["1 to check"])
        assert not you.bells
        await other.say(*RUPTURE)
        await you.sees("1 to check, first in Room 2")
        await until(lambda: you.bells)
        await room.say(*RISK)
        await room.end()
        await you.sees("‼ RISK in Room 1: “I have given", "RISK · ended", "k acknowledge  c")
        await you.press("d", "k", "enter")  # neither a dismissal nor a blank answer will do
        await you.sees("Nothing is recorded yet")
        await you.press("escape")
        await you.sees("dismissed by owner", "‼ RISK in Room 1")
        you.bells.clear()
        await until(lambda: len(you.bells) > 2)
        await you.press("a", "c", "k", "down", "enter")
        await you.sees("acknowledged by owner", without=["‼ RISK in"])
        you.bells.clear()
        await you.click("v release")
        await you.sees("released to the trainee")
        assert not you.bells
    assert [done.action for done in store.history(room.session).desk.acknowledged.values()] == [
        "Went into the room."
    ]


async def test_an_escalated_risk_brings_another_supervisors_whole_session(
    watching, open_room, enrol, store, until
):
    enrol("Lee")
    async with watching(enrol("Kim")) as you:
        room = await open_room("Room 1", *RISK, supervisor="Lee")
        await open_room("Room 2", "Shall we begin?", supervisor="Kim")
        await you.sees("Shall we begin?", without=["Room 1"])
        (risk,) = store.history(room.session).unacknowledged()
        store.append(room.session, [Escalated(risk.id)])
        await you.sees("RISK in Room 1, sent to every supervisor", "Therapist What is new?")
        await until(lambda: you.bells)
        await room.say("Tell me more.")
        await you.sees("Therapist Tell me more.")


async def test_a_call_from_the_room_shows_until_it_is_answered(service, watching, open_room):
    room = await open_room("Room 1", "Hello.")
    async with watching(service) as you:
        await you.press("question_mark")
        await asking.add(service, room.session, HelpWanted())
        await you.sees("Room 1 asks: please come in", "COME IN")
        await you.click("k acknowledge")
        await you.click("Went into the room.")
        await you.sees("Hello.", without=["come in", "COME IN"])


async def test_a_cue_is_typed_or_taken_from_a_suggestion_and_shows_when_read(
    service, watching, open_room, store
):
    room = await open_room("Room 1", *RUPTURE)
    async with watching(service, (160, 60)) as you:
        await you.sees("The trainee might say", "1 ★", "meaning-making (least reliable)")
        await you.press("t")
        await you.write("x" * 301)
        await you.sees("1 over the limit of 300")
        await you.press("f7", "backspace")
        await you.write("Slow down.")
        await you.sees("» cue: “Slow down.”", "not read yet")
        await asking.add(service, room.session, CueRead(store.history(room.session).desk.cues[0].seq))
        await you.sees("read at", without=["not read yet"])
        await you.press("1")
        await you.write(" Gently.")
        await you.press("plus", "enter")
        await you.click("+ -", along=2)
        await you.sees("not read yet", "helpful)", "(not")
    history = store.history(room.session)
    (suggestion,) = history.suggestions.values()
    (picked,) = (own for own in suggestion.candidates if own.type == suggestion.chosen)
    assert history.desk.cues[1].text == f"{picked.text} Gently."
    assert history.desk.rated[suggestion.alert] == {picked.type: True, "meaning": False}


async def test_pausing_swapping_and_reassigning_reach_the_session(service, watching, open_room, enrol, store):
    enrol("Ana", "trainee")
    room = await open_room("Room 1", "How was it?", "It rained.", client="C-1", consent_to=("listening",))
    async with watching(service) as you:
        await you.sees("Client It rained.")
        await you.press("p")
        await you.sees("NOT MONITORED: paused by owner")
        await you.click("p Pause")
        await you.sees("1 live", without=["NOT MONITORED"])
        await you.press("x")
        await you.sees("Therapist It rained.", "Client How was it?")
        await you.press("e", "enter")
        await you.click("Ana ")
        await you.sees("trainee Ana · client C-1")
    assert store.existing(room.session).particulars.consent_to == ("listening",)


@pytest.fixture
def played(monkeypatch):
    pcm = bytearray()

    def write(piece):
        pcm.extend(piece)
        time.sleep(0.005)

    stream = SimpleNamespace(start=list, stop=list, close=list, write=write)
    device = SimpleNamespace(RawOutputStream=lambda *_, **__: stream, PortAudioError=OSError)
    monkeypatch.setitem(sys.modules, "sounddevice", device)
    return pcm


async def test_a_room_is_heard_or_replayed_only_where_consent_covers_it(
    service, watching, open_room, played, until
):
    before, after, more = sound((0, "How was your week?", 2), 2), sound((1, "Fine.", 1)), asyncio.Event()

    async def talk():
        for frame in frames(sound((0, "How was your week?", 2), 2, (1, "Fine.", 1))):
            if frame.offset == len(before):
                await more.wait()
            yield frame
        await asyncio.Future()

    request = Stream("s", "Room 1", True, 1, particulars=Particulars(consent_to=("listening",)))
    sending = asyncio.create_task(send_session(service, request, talk()))
    async with watching(service) as you:
        await you.sees("How was your week?", " live · lag 0 s")
        await you.press("r")
        await until(lambda: played == before.tobytes())
        await you.sees(without=["♪"])
        played.clear()
        await you.press("h")
        await you.sees("♪ listening live")
        await open_room("Room 2", "Hello.")
        await you.sees("Room 2")
        more.set()
        await until(lambda: played == after.tobytes())
        await you.press("tab")
        await you.sees("Hello.", without=["♪"])
        await you.press("h")
        await you.sees("consent does not cover listening", without=["♪"])
    sending.cancel()


async def test_an_alert_that_only_re_scoring_finds_interrupts_nobody(service, watching, open_room):
    await open_room("Room 1", "Fine.", "You are furious.", "It rained.", "Go on.")
    async with watching(service) as you:
        await you.sees("Client You are furious.", "No alerts.")
        await you.press("x")
        await you.sees("◆ INTERPOLATION", "found on re-scoring")
        assert not you.bells


async def test_a_verdict_shows_as_pending_at_once_and_is_taken_back_if_it_fails(
    service, watching, open_room, monkeypatch
):
    answer, add = asyncio.Queue(), asking.add

    async def slow(*request):
        if problem := await answer.get():
            raise problem
        await add(*request)

    monkeypatch.setattr(asking, "add", slow)
    await open_room("Room 1", *RUPTURE)
    async with watching(service, (80, 24)) as you:
        await you.sees("RUPTURE")
        await you.press("d")
        await you.sees("✗ dismissed · saving…", "1 to check")
        answer.put_nowait(Problem("the disk is full"))
        await you.sees("Not stored: your verdict", "disk", "1 to check", without=["dismissed"])
        await you.press("d", "c")
        await you.sees("✓ confirmed · saving…")
        for _ in range(2):
            answer.put_nowait(None)
        await you.sees("✓ confirmed by owner", without=["saving…", "dismissed"])


async def test_a_ready_made_cue_goes_with_one_enter_or_is_edited_first(service, watching, open_room):
    await open_room("Room 1", "Hello.")
    async with watching(service, (80, 24)) as you:
        await you.sees("Hello.")
        await you.press("t", "down", "down", "enter")
        await you.sees("» cue: “Ask how that landed.”")
        await you.press("t", "down", "down", "right")
        await you.write(" Now.")
        await you.sees("» cue: “Ask how that landed. Now.”")


async def test_an_acknowledged_risk_keeps_the_card_until_the_next_alert(service, watching, open_room):
    room = await open_room("Room 1", *RISK, *RUPTURE)
    async with watching(service) as you:
        await you.sees("RISK in Room 1", "Alert 1 of 2")
        await you.press("k", "down", "enter")
        await you.sees("acknowledged by owner", without=["RISK in Room 1"])
        await room.say("It rained.", "You are furious.", "It rained.")
        await you.sees("Alert 3 of 3")
