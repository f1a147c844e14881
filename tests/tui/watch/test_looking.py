import asyncio
import re

import fakes
import pytest
from fakes import each
from sounds import SCENE, frames
from textual.color import Color
from textual.events import MouseScrollUp

from detectors.events import Notice, Particulars
from detectors.events.remarks import Reassigned
from detectors.history import History
from detectors.problems import Problem
from detectors.scores import without_emotions
from live.client import asking
from live.client.sending import send_session
from live.home import Address
from live.protocol import Line, Stream
from live.server.service import running
from tui.watch import bindings
from tui.watch.app import Dashboard
from tui.watch.measures import Measures

RUPTURE = ("How was the eclipse?", "Fine.", "Go on.")
PLOTS = ("Alliance so far", "rapport", "Gap: therapist less client", "T follows", "T's share", "inward")


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_a_session_fills_the_empty_screen(service, watching, size):
    async with watching(service, size) as you:
        await you.sees("No room is live", "rupturewatch stream")
        await send_session(service, Stream("s", "Room 1", True, 1), each(frames(SCENE)))
        await you.sees(
            "Room 1", "ended", "◆1 ▲1", "▲ RUPTURE (withdrawal)", "C “Fine.”", "mended", "─◆─", "─▲─"
        )
        await you.press("left")
        await you.sees("◆ INTERPOLATION", "The therapist said “furious”", "▶▌")
        if size == (80, 24):
            await you.press("g")
        await you.sees(*PLOTS)


async def test_twelve_rooms_fit_a_small_screen_with_the_neediest_first(service, watching, open_room, store):
    rooms = {n: await open_room(f"Room {n}", trainee=f"Trainee {n}") for n in range(1, 13)}
    async with watching(service, (80, 24)) as you:
        await you.sees("12 live", *(f"Trainee {n} " for n in rooms))
        await rooms[7].say(*RUPTURE)
        await rooms[11].say("What is new?", "I have given the dog away.")
        rooms[5].sending.cancel()
        await you.sees("‼1", "1 open", "1 NOT MONITORED", "NOT MONITORED: the room has")
        listed = [int(n) for n in re.findall(r"│[ ▌]Room (\d+)", you.screen)]
        assert listed == [11, 7, 5, 1, 2, 3, 4, 6, 8, 9, 10, 12]
        await you.press("a")
        await you.sees("C “I have given the dog away.”", without=["Trainee 12"])
        await you.press("escape")
        await you.click("Room 7")
        await you.sees("trainee Trainee 7", "▲ RUPTURE")


async def test_a_late_supervisor_hears_no_old_bell_and_can_go_anywhere_in_the_talk(
    service, watching, open_room
):
    room = await open_room("Room 1", *RUPTURE, *(f"Line {n}, that\u2019s all." for n in range(41)))
    async with watching(service, (80, 24)) as you:
        await you.sees("Line 40,", "following")
        await you.press("enter")
        await you.sees("Therapist How was the eclipse?", "▶▌Client Fine.")
        await room.say("And now?")
        await you.sees("turn 2 of 45", without=["And now?"])
        await you.press("slash")
        await you.write("0, THAT'S")
        await you.sees("▶ Client Line 40,", "match 5 of 5")
        await you.press("f", "f", "F")
        await you.sees("▶ Client Line 30,")
        await you.press("up")
        await you.sees("▶ Therapist Line 29,")
        await you.press("home", "pagedown")
        await you.sees("Line 15,", without=["▌Client Fine."])
        await you.click("timeline  ", along=77)
        await you.sees("▶ Therapist And now?")
        await you.press("end")
        await you.sees("following")
        await you.pilot._post_mouse_events([MouseScrollUp], offset=(5, 10))
        await you.sees("Line 30,", without=["And now?"])
        assert not you.bells


async def test_every_line_of_a_turn_taller_than_the_screen_can_be_reached(service, watching, open_room):
    await open_room("Room 1", "Go on.", " ".join(f"word{n}" for n in range(200)))
    async with watching(service, (80, 24)) as you:
        await you.sees("word199")
        await you.press("pageup")
        await you.sees("word100", without=["word199"])
        await you.press("slash")
        await you.write("word20")
        await you.sees("word20 ", "match 1 of 1")


async def test_doubts_about_a_room_are_spelt_out(service, watching, store):
    async def talk():
        yield Line(0, "a", "I have given the dog away.")
        await asyncio.Future()

    sending = asyncio.create_task(
        send_session(service, Stream("s", "Room 1", True, 0, {}, ("a", "b")), talk())
    )
    async with watching(service) as you:
        await you.sees(
            "speaker uncertain: risk alerts only", "RISK in Room 1 (speaker uncertain)", "Client? I"
        )
        store.append("s", [Notice(code="third_voice", message="A third voice was heard.")])
        await you.sees("! A third voice was heard.")
    sending.cancel()


async def test_spoken_and_typed_markup_and_escape_codes_stay_text(service, watching, open_room):
    nasty, plain = "[bold]Hi[/] \x1b[31m[@click=app.quit]", "[bold]Hi[/] [31m[@click=app.quit]"
    await open_room("[/]Room\x1b[2J", nasty, "Fine.", "Go on.", trainee="[red]\x07Ana")
    async with watching(service) as you:
        await you.sees(f"Therapist {plain}", f"“{plain}”", "▌[/]Room[2J", "trainee [red]Ana")
        await you.press("n")
        await you.write(nasty, then="left")
        await you.sees("in [/]Room[2J", f"{plain}   ", without=["\x1b"])
        await you.press("enter")
        await you.sees(f"private: {plain}")
        await you.press("slash")
        await you.write("[/]([")
        await you.sees("Nobody has said “[/]([”", without=["\x1b", "\x07"])


async def test_the_keys_page_explains_every_key_and_presses_one_that_is_clicked(service, watching, until):
    async with watching(service, (110, 90)) as you:
        await you.click("? Keys")
        await you.sees(*(key.tooltip for key in Dashboard.BINDINGS), *bindings.SIGNS, "‼ risk", "appease")
        await you.click("T                  light")
        await until(lambda: not you.app.current_theme.dark)


async def test_a_light_theme_darkens_the_palette(service, watching, open_room, until):
    await open_room("Room 1", *RUPTURE)
    async with watching(service) as you:
        await you.sees("RUPTURE")
        await you.press("T")
        await until(lambda: not you.app.current_theme.dark)
        await you.pilot.pause()
        drawn = [part for strip in you.app.screen._compositor.render_strips() for part in strip]
        words = [part.style for part in drawn if any(map(str.isalpha, part.text))]
        assert max(Color.from_rich_color(style.color).brightness for style in words) < 0.5


async def test_it_says_not_monitored_while_the_service_is_away_and_loses_neither_talk_nor_typing(
    home, watching
):
    more = asyncio.Event()

    async def talk():
        yield Line(0, "t", "How was it?")
        await more.wait()
        yield Line(1, "c", "You never listen.")

    first = running(home, 0, fakes.kit)
    address = await first.__aenter__()
    request = Stream("s", "Room 1", True, 0, {"t": "therapist", "c": "client"}, ("t", "c"))
    sender = asyncio.create_task(send_session(address, request, talk()))
    async with watching(address, (80, 24)) as you:
        await you.sees("How was it?", "1 live")
        await first.__aexit__(None, None, None)
        await you.sees("NOT MONITORED: no connection. Trying again", "0 live")
        await you.press("n")
        await you.write("Too brisk.")
        await you.sees("Not stored")
        await you.press("q")
        await you.sees("Not stored yet: “Too brisk.”")
        await you.press("enter")
        more.set()
        async with running(home, int(address.url.rpartition(":")[2]), fakes.kit):
            await asyncio.wait_for(sender, 30)
            await you.sees("RUPTURE (confrontation)", "ended", without=["NOT MONITORED"])
            assert you.screen.count("Therapist How was it?") == 1
            await you.press("n", "enter")
            await you.sees("private: Too brisk.")
            assert [note.text for note in History.of(await asking.stored(address, "s")).desk.notes] == [
                "Too brisk."
            ]


async def test_an_erased_session_leaves_the_screen(service, watching, open_room, store, monkeypatch):
    monkeypatch.setattr("tui.watch.feed.ROLL_CALL_SECONDS", 0.1)
    await (room := await open_room("Room 1", *RUPTURE)).end()
    async with watching(service) as you:
        await you.sees("eclipse")
        store.delete(room.session)
        await you.sees("No room is live", without=["eclipse"])


async def test_a_session_given_to_somebody_else_goes_at_once_with_the_prompt_that_quotes_it(
    service, watching, open_room, enrol, monkeypatch
):
    monkeypatch.setattr("tui.watch.feed.ROLL_CALL_SECONDS", 1000)
    enrol("Lee")
    kim = enrol("Kim")
    room = await open_room("Room 1", "How was the eclipse?", supervisor="Kim")
    async with watching(kim) as you:
        await you.sees("eclipse")
        await you.press("n", *"Hm")
        await asking.add(service, room.session, Reassigned(Particulars(supervisor="Lee")))
        await you.sees("No room is live", "no longer yours", without=["eclipse", "Private note"])
        await asking.add(service, room.session, Reassigned(Particulars(supervisor="Kim")))
        await you.sees("Therapist How was the eclipse?")


async def test_a_room_that_the_service_cannot_store_is_not_monitored(
    service, watching, open_room, monkeypatch
):
    await open_room("Room 1", "Hello.")
    async with watching(service, (80, 24)) as you:
        await you.sees("1 live")
        with monkeypatch.context() as patch:
            patch.setattr("live.server.room.Room.trouble", "the disk is full")
            await you.sees("NOT MONITORED: the disk is full", "0 live")
        await you.sees("1 live", without=["NOT MONITORED"])


async def test_with_emotion_scoring_off_the_plot_says_so_and_draws_no_zeros(
    service, watching, open_room, store
):
    room = await open_room("Room 1", *RUPTURE)
    async with watching(service) as you:
        await you.sees("inward", without=["scoring off"])
    await room.end()
    store.append("bare", [without_emotions(event) for event in store.log(room.session)])
    store.delete(room.session)
    async with watching(service) as you:
        await you.sees("emotion scoring off", "discloses", without=["inward", "outward", "enjoyment"])


def test_measuring_turn_by_turn_gives_the_same_series_as_measuring_once():
    _, events = fakes.converse(
        *["How was it?", "I went out.", "You are sad.", "Fine.", "Go on.", "It rained."] * 12
    )
    history, measures = History(), Measures()
    for event in events:
        history.apply(event)
        measures.forget(len(history.turns) - 1)
        measures.of(history)
    assert all(measures.of(history).values())
    assert measures.of(history) == Measures().of(history)


async def test_a_refused_token_ends_it_with_the_reason(service, enrol):
    with pytest.raises(Problem, match="refused the token"):
        await Dashboard(Address(service.url, "wrong")).show(headless=True)
    with pytest.raises(Problem, match="is for supervisors"):
        await Dashboard(enrol("Ana", "trainee")).show(headless=True)


async def test_a_crash_prints_nothing_that_was_said(service, open_room, monkeypatch, capfd):
    await open_room("Room 1", "The aubergine?", "Yes.", "Go on.")
    monkeypatch.setattr("tui.watch.measures.leaning", lambda turn: int(turn.text))
    with pytest.raises(Problem, match=r"^the screen failed with ValueError$"):
        await Dashboard(service).show(headless=True)
    assert "aubergine" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_long_names_hide_neither_the_room_nor_what_is_wrong_in_it(service, watching, open_room, size):
    wing = "The psychology clinic, upstairs, room"
    await open_room(f"{wing} 1", *RUPTURE, trainee="Alexandra Papadopoulos-Smith", client="C-17")
    async with watching(service, size) as you:
        await you.sees("▲1", "room 1 (a)")
        assert re.search("│▌The.*….*m 1 ", you.screen) and re.search("Alexandra.*….*C-17", you.screen)
        await open_room(f"{wing} 2", "What is new?", "I have given the dog away.")
        await you.sees("‼1", "room 2: “I have given the dog away.”", "a see  k acknowledge")


async def test_without_colour_risk_is_no_fainter_than_the_talk(service, watching, open_room, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    await open_room("Room 1", "What is new?", "I have given the dog away.")
    async with watching(service) as you:
        await you.sees("‼ RISK (")
        segments = [one for strip in you.app.screen._compositor.render_strips() for one in strip]
        risk, talk = (
            next(one.style.color.triplet for one in segments if text in one.text)
            for text in ("‼ RISK (", "What is new?")
        )
        assert risk.red == risk.blue >= talk.blue
