"""The trainee's side of the real screens, against a real service."""

import sys
from types import SimpleNamespace

import pytest
from fakes import each
from sounds import SCENE, frames

from detectors.events import Particulars
from detectors.events.remarks import Missed, Note, Released, Verdict
from live.client.sending import send_session
from live.protocol import RATE, Stream


async def test_a_moment_is_told_from_its_lead_up_to_its_end_on_a_small_screen(clinic, reviewing):
    await clinic.hold()
    await clinic.add(clinic.ana, Note(3, "Well caught.", True))
    async with reviewing(clinic.sam, size=(80, 24)) as seat:
        await seat.sees("not a grade", "◆ Possible interpolation", "✓ A repair that worked")
        story = (
            "machine guess",
            "a clipped reply",
            "What led up to it",
            "Client Fine.",
            "Therapist I got that wrong.",
        )
        await seat.press("down", "down", then=story)
        await seat.press(
            "pagedown", then=["mended (therapist owned their part)", "Ana, shared note: Well caught."]
        )


@pytest.mark.parametrize("who", ["sam", "owner"])
async def test_dismissed_and_held_flags_and_private_notes_stay_hidden(clinic, reviewing, who):
    await clinic.hold()
    remarks = Verdict("interpolation-2", "dismissed"), Note(None, "Worried.", False), Missed(1, "avoid")
    await clinic.add(clinic.ana, *remarks)
    hidden = "interpolation", "risk", "collusion", "Worried."
    async with reviewing(getattr(clinic, who)) as seat:
        await seat.sees("Trainee's view", "Possible withdrawal", without=hidden)
        await seat.press("w", then=["It rained.", "Withdrawal · marked by Ana"], without=hidden)
        await clinic.add(clinic.ana, Released("collusion-8"))
        await seat.press("s", then="Possible collusion", without=["risk"])


async def test_marking_first_hides_every_flag_until_the_comparison(clinic, reviewing):
    await clinic.hold()
    await clinic.add(clinic.ana, Note(3, "See this.", True))
    flags = "Possible", "repair that worked", "See this."
    async with reviewing(clinic.sam, session=None) as seat:
        await seat.press("m", then=["Flags are hidden", "It rained."], without=flags)
        await seat.press("w", "m", then="What did you notice")
        await seat.press("enter", then="⚑ Rupture")
        await seat.click("Fine.")
        await seat.press("m", then="What did you notice")
        await seat.press("down", "enter", then="⚑ Withdrawal", without=flags)
        await seat.press("k", then="Only flagged")
        both, rest = seat.text.split("Only marked by the trainee")
        mine, theirs = rest.split("Only flagged")
        assert "Fine." in both and "How was your week?" in mine and "You are furious." in theirs


async def test_a_reflection_a_disagreement_and_a_star_are_stored_and_shown(clinic, reviewing):
    await clinic.hold()
    async with reviewing(clinic.sam) as seat:
        await seat.press("down", "r", then="Your reflection on this moment")
        await seat.press(*"Hm?", "enter", then="Sam, reflection: Hm?")
        await seat.press("d", then="How do you see it?")
        await seat.write("She was shaking.")
        await seat.sees("Sam disagrees: She was shaking.")
        await seat.press("s", then="★", without=["saving…"])
    desk = clinic.history().desk
    assert (desk.reflections[0].turn, [*desk.disagreements], desk.starred) == (2, ["interpolation-2"], {2})


async def test_a_corrected_line_is_scored_again_and_the_supervisor_sees_both(clinic, reviewing):
    await clinic.hold()
    async with reviewing(clinic.sam) as seat:
        await seat.press("down", "e", then="Which line was misheard?")
        await seat.press("down", "down", "enter", then="What was really said?")
        await seat.write("You are curious.")
        await seat.sees("Therapist You are curious.", without=["Possible interpolation", "furious"])
    async with reviewing(clinic.ana) as seat:
        await seat.sees("You are curious.", "before Sam corrected it: You are furious.")


async def test_practice_reads_a_new_reply_beside_the_real_one_and_stores_nothing(clinic, reviewing):
    await clinic.hold()
    before = clinic.history()
    async with reviewing(clinic.sam) as seat:
        await seat.press(
            "down", "p", then=["What was said", "Possible interpolation"], without=["Other ways"]
        )
        await seat.press("escape", "down", "p", then=["Client Fine.", "I got that wrong."])
        await seat.write("You are furious.")
        await seat.sees(
            "Possible interpolation",
            "Repair: none heard",
            "Repair: owned their part",
            "Empathy:",
            "Exploration:",
        )
        await seat.sees("supportive: ", "directive: ", "exploratory: ", "meaning-making (least reliable): ")
    assert clinic.history() == before


@pytest.mark.parametrize(("who", "offer"), [("sam", "Other ways to answer"), ("owner", "no suggestions")])
async def test_practice_does_not_give_a_held_flag_away(clinic, reviewing, who, offer):
    await clinic.hold()
    async with reviewing(getattr(clinic, who)) as seat:
        await seat.press("w", then="It rained.")
        await seat.click("given the dog away")
        await seat.press("p", then="What was said", without=["collusion"])
        await seat.write("Go on.")
        await seat.sees(offer, without=["risk"])


@pytest.mark.parametrize(("who", "offer"), [("ana", "possible risk sign"), ("owner", "no suggestions")])
async def test_nor_does_practice_on_a_later_turn(clinic, reviewing, who, offer):
    await clinic.hold("Go on.", "I have given the dog away.", "Try a bath.", "It rained.", "So?", "Yes.")
    async with reviewing(getattr(clinic, who)) as seat:
        await seat.press("w", then="It rained.")
        await seat.click("So?")
        await seat.press("p", then="What was said")
        await seat.write("Go on.")
        await seat.sees(offer)


async def test_leaving_before_an_answer_comes_does_no_harm(clinic, reviewing):
    await clinic.hold()
    async with reviewing(clinic.sam) as seat:
        await seat.press("down", "p", then="What was said")
        await seat.write("Go on.")
        await seat.press("escape", then="What led up to it")


async def test_every_action_can_be_reached_with_the_mouse(clinic, reviewing):
    await clinic.hold()
    async with reviewing(clinic.sam, size=(80, 24)) as seat:
        await seat.click("Possible withdrawal")
        await seat.sees("a clipped reply")
        await seat.click("Actions")
        await seat.sees("Disagree with the flag", without=["Confirm the flag", "Play the moment"])
        await seat.click("Star the moment")
        await seat.sees("★")
        await seat.click("Keys")
        await seat.sees("Keys and markers", "Write a reflection")


async def test_kept_audio_plays_from_the_turn_before_the_moment(clinic, reviewing, monkeypatch, until):
    heard, stopped = bytearray(), []
    speaker = SimpleNamespace(start=list, close=list, write=heard.extend, stop=lambda: stopped.append(True))
    device = SimpleNamespace(RawOutputStream=lambda *_, **__: speaker, PortAudioError=OSError)
    monkeypatch.setitem(sys.modules, "sounddevice", device)
    request = Stream("s", "Room 1", True, 1, particulars=Particulars("Sam", consent_to=("audio",)))
    await send_session(clinic.owner, request, each(frames(SCENE)))
    async with reviewing(clinic.sam) as seat:
        await seat.press("down", "space", then="Playing")
        await until(lambda: stopped)
    history = clinic.history()
    flagged = history.latest("interpolation").turn
    start, end = history.turns[flagged - 1].start, history.turns[flagged + 1].end
    assert heard == SCENE[int(start * RATE) : int(end * RATE)].tobytes()


async def test_trends_are_one_trainees_own(clinic, reviewing):
    await clinic.hold("One two three?", "Four.", id="first")
    await clinic.hold("One?", "Two.", id="other", whose=Particulars("Kit"))
    await clinic.hold("Go on.", "Fine.", "I got that wrong.", "Thanks, it was hard.", "So", "a b c d e f g h")
    async with reviewing(clinic.owner, session=None, size=(80, 24)) as seat:
        await seat.press("g", then=["Trends · Sam", "Kinds of intervention", "75%", "35%", "1 / 1"])
        assert "50%" not in seat.text


async def test_what_was_said_or_typed_stays_text_on_every_screen(clinic, reviewing):
    odd, harmless = "[bold]Hi[/] \x1b[31m", "[bold]Hi[/] [31m"
    await clinic.hold(odd, "Fine.", room=odd, whose=Particulars("Sam", "[/]"))
    async with reviewing(clinic.sam, session=None) as seat:
        await seat.sees(harmless)
        await seat.press("enter", then="not a grade")
        await seat.press("down", "r", then=[f"Therapist {harmless}", "Your reflection"])
        await seat.write(odd + "!")
        await seat.sees(f"reflection: {harmless}!")
        await seat.press("s", then="★", without=["saving…"])
        await seat.press("w", then=[f"Therapist {harmless}", "★ Starred"])
        await seat.press("P", then=["1 of 1", f"Therapist {harmless}"])


async def test_every_line_of_a_long_transcript_can_be_reached(clinic, reviewing):
    tall = " ".join(f"word{n}" for n in range(400))
    await clinic.hold("Go on.", tall, *(f"Line {n}." for n in range(60)))
    async with reviewing(clinic.sam, size=(80, 24), mark_first=True) as seat:
        await seat.press("down", then=["word0 ", "2 of 62"], without=["word399"])
        await seat.press(*["down"] * 4, then=["word399", "2 of 62"])
        await seat.press("end", then=["Line 59.", "62 of 62"])
        await seat.press("pageup", then="Line 30.", without=["Line 59."])
        await seat.press("home", then=["Go on.", "1 of 62"])


async def test_a_key_that_does_nothing_here_says_why(clinic, reviewing):
    await clinic.hold()
    async with reviewing(clinic.sam, size=(80, 24)) as seat:
        await seat.press("s", then="Go to a moment with ↓")
        await seat.press("down", "space", then="No audio was kept")
        await seat.press("k", then="marked nothing")
        await seat.press("w", "home", "d", then="There is no flag here")
        await seat.press("down", then="w Moments")
        await seat.press("m", "space", then="What did you notice", without=["No audio"])


async def test_what_was_just_added_is_in_sight_on_a_small_screen(clinic, reviewing):
    await clinic.hold(*["And so on. " * 12] * 2, "You are furious.", *["It rained."] * 27)
    async with reviewing(clinic.sam, size=(80, 24)) as seat:
        await seat.press("down", "r", then="#3 · machine guess")
        await seat.write("I rushed. " * 20 + "Finished.")
        await seat.sees("Finished.", "PgUp back", without=["Enter done"])
        await seat.press("w", "home", *["down"] * 24, then=["▌    #25 ", "25 of 30"])
        await seat.press("s", then="★ Starred")
