"""The supervisor's side of the real screens, against a real service."""

from detectors.events.remarks import (
    Disagreed,
    Note,
    Noticed,
    Reflection,
    Released,
    Starred,
    SuggestionRated,
    Verdict,
)


async def test_verdicts_and_a_release_take_one_key_each(clinic, reviewing):
    await clinic.hold()
    async with reviewing(clinic.ana) as seat:
        await seat.sees("Supervisor's view", "Hidden from the trainee", "Possible risk", "Possible collusion")
        await seat.press("down", "d", then=["dismissed by Ana", "The trainee does not see it."])
        await seat.press("c", then="confirmed by Ana")
        await seat.press("down", "l", then="What was it really?")
        await seat.click("a complaint about the work")
        await seat.sees("▲ Confrontation", "relabelled by Ana", "The machine said")
        await seat.press("end", "v", then="Show this flag to the trainee?")
        await seat.press("enter", then="Released to the trainee.")
    desk = clinic.history().desk
    assert desk.verdict("rupture-3").label == "method" and desk.released == {"collusion-8"}


async def test_a_missed_moment_and_a_note_go_on_the_chosen_turn(clinic, reviewing):
    await clinic.hold()
    async with reviewing(clinic.ana) as seat:
        await seat.press("w", "down", "m", then="What did the machine miss")
        await seat.press("enter", then="Rupture · marked by Ana")
        await seat.press("n", then="for supervisors only")
        await seat.write("Ask about this.")
        await seat.sees("Ana, private note: Ask about this.")
        await seat.press("N", then="shared with the trainee")
        await seat.write("Well put.")
        await seat.sees("Ana, shared note: Well put.")
    desk = clinic.history().desk
    assert ([*desk.missed], desk.notes[0].turn, desk.notes[0].shared) == ([1], 1, False)


async def test_the_supervisor_reads_what_the_trainee_left(clinic, reviewing):
    await clinic.hold()
    await clinic.add(
        clinic.sam, Noticed(3, "avoid"), Reflection(3, "I froze."), Disagreed("rupture-3", "Tired.")
    )
    async with reviewing(clinic.ana) as seat:
        left = "Sam noticed: withdrawal", "Sam, reflection: I froze.", "Sam disagrees: Tired."
        await seat.press("down", "down", then=left)
        await seat.press("k", then="Marked by the trainee, and flagged")


async def test_speakers_are_swapped_and_the_session_reassigned(clinic, reviewing):
    await clinic.hold("Fine.", "Go on.")
    async with reviewing(clinic.ana) as seat:
        await seat.press("x", then="the wrong way round?")
        await seat.press("enter", then="Possible withdrawal")
        await seat.press("A", then="Trainee: Sam")
        await seat.press("enter")
        await seat.write("kit")
        await seat.sees("Room 1 · Kit · C-17")
    assert clinic.history().roles == {"t": "client", "c": "therapist"}


async def test_the_owner_is_asked_before_the_supervisors_view_opens(clinic, reviewing):
    await clinic.hold()
    async with reviewing(clinic.owner) as seat:
        await seat.press("V", then="I am the supervisor")
        await seat.press("enter", then="Trainee's view", without=["I am the supervisor", "risk"])
        await seat.press("V", then="I am the supervisor")
        await seat.press("down", "enter", then=["Supervisor's view", "Possible risk"])
        await seat.press("V", then="Trainee's view", without=["risk"])


async def test_a_presentation_shows_starred_moments_and_nothing_private(clinic, reviewing):
    await clinic.hold()
    await clinic.hold("What a day?", "You never listen.", id="later")
    stars = (Starred(turn, True) for turn in (3, 7, 8))
    notes = Note(3, "Worried.", False), Note(3, "c-17 came back.", True)
    await clinic.add(clinic.ana, *stars, *notes, Released("collusion-8"))
    await clinic.add(clinic.sam, Reflection(3, "I froze."), Disagreed("rupture-3", "Tired."))
    await clinic.add(clinic.ana, Starred(1, True), id="later")
    private = "C-17", "c-17", "Worried.", "I froze.", "Tired.", "risk", "Sam"
    async with reviewing(clinic.ana, session=None) as seat:
        await seat.press("P", then=["1 of 4", "Client Fine.", "came back."], without=private)
        await seat.press("V", "right", then=["2 of 4", "given the dog away"], without=private)
        await seat.press("right", then="Possible collusion")
        await seat.press("right", "right", then=["4 of 4", "You never listen."])
        await seat.press("escape", then="may show private notes", without=private)
        await seat.press("enter", then="C-17")


async def test_rates_say_how_often_alerts_were_confirmed_and_suggestions_helped(clinic, reviewing):
    for id, verdict in {"a": "confirmed", "b": "dismissed", "c": "confirmed"}.items():
        await clinic.hold("Go on.", "Fine.", id=id)
        await clinic.add(clinic.ana, Verdict("rupture-1", verdict), id=id)
    await clinic.add(clinic.ana, SuggestionRated("rupture-1", "supportive", True), id="a")
    async with reviewing(clinic.ana, session=None, size=(80, 24)) as seat:
        await seat.press("c", then=["67% 2/3", "supportive", "100% 1/1"])
