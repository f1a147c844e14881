"""Whatever is sent, and however it is sent again. The examples are generated, and the same on every run."""

import asyncio
import itertools
import json
import threading
from concurrent.futures import Future
from contextlib import suppress

import fakes
import msgspec
import pytest
from clinic import enrol, hold_session, text_request, wire
from hypothesis import given, settings
from hypothesis import strategies as st
from sounds import SCENE, SPOKEN
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from detectors.events import Alert, Particulars, Remark, Turn, Utterance
from detectors.events.remarks import Corrected, Note
from detectors.history import History
from live import limits
from live.client import asking
from live.home import Home
from live.protocol import (
    Add,
    Check,
    End,
    Frame,
    Line,
    ListSessions,
    Refused,
    Request,
    Stream,
    decode_content,
    decode_request,
    encode,
)
from live.server import room
from live.server.intake import Intake
from live.server.service import running

SECRET = "the aubergine"
CODES = {"bad_message", "out_of_order", "too_big", "forbidden", "no_consent", "no_sound", "unknown_session"}
IDS = (f"s{number}" for number in itertools.count())


def examples(most):
    return settings(max_examples=most, deadline=None, derandomize=True, database=None)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One service for all of a test's examples, with a finished session. It is given a function to run."""
    home, up, stop = Home(tmp_path_factory.mktemp("home")), Future(), Future()

    async def serve():
        async with running(home, 0, fakes.kit) as address:
            await hold_session(address, "Well?", "Fine.", session="held")
            up.set_result(address)
            await asyncio.wrap_future(stop)

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "MOST_REQUESTS_A_SECOND", 10**6)
        yield lambda work: asyncio.run(asyncio.wait_for(work(up.result(60)), 60))
    stop.set_result(None)
    thread.join()


NUMBERS = st.sampled_from([0, 1, 2, -1, 0.5, 10**4, 2**31, 2**53, 2**63, 10**30, 1e308])
STRINGS = st.sampled_from([SECRET, "", " ", "\0", "\ud800", "held", "t", "c", "left", "client", "rupture-1"])
NAMES = st.sampled_from(["t", "c", "left", "nobody", ""])  # an error may repeat a speaker's name
ANYTHING = st.recursive(
    st.none() | st.booleans() | NUMBERS | STRINGS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)


def fitting(kind):
    """Values of about the right shape, with no regard for their bounds or their sense."""
    shapes = msgspec.inspect
    match kind:
        case shapes.StructType():
            fields = [field for field in kind.fields if field.name != "token"]
            own = {field.name: fitting(field.type) for field in fields} | {"session": st.just("held")}
            return st.fixed_dictionaries(
                {"type": st.just(kind.tag)} | {f.name: own[f.name] for f in fields if f.required},
                optional={f.name: own[f.name] for f in fields if not f.required},
            )
        case shapes.UnionType():
            return st.one_of(*map(fitting, kind.types))
        case shapes.LiteralType():
            return st.sampled_from(kind.values)
        case shapes.VarTupleType():
            return st.lists(fitting(kind.item_type), max_size=2)
        case shapes.DictType():
            return st.dictionaries(NAMES, fitting(kind.value_type), max_size=2)
    plain = {shapes.BoolType: st.booleans(), shapes.StrType: STRINGS, shapes.NoneType: st.none()}
    return plain.get(type(kind), NUMBERS)


def messages(kind):
    """Some have one field spoiled."""
    shaped = fitting(msgspec.inspect.type_info(kind))
    spoiled = shaped.flatmap(
        lambda fields: st.dictionaries(st.sampled_from(list(fields)), ANYTHING, min_size=1, max_size=1).map(
            fields.__or__
        )
    )
    return shaped | spoiled


def assert_typed(code, message):
    assert code in CODES and SECRET not in message, message


@examples(300)
@given(st.binary(max_size=40) | st.text() | (ANYTHING | messages(Request | Line | Check)).map(json.dumps))
def test_anything_decodes_to_a_message_or_to_a_typed_error(message):
    for decode in (decode_request, decode_content):
        try:
            decoded = decode(message)
        except Refused as refusal:
            assert_typed(refusal.code, str(refusal))
        else:
            assert decode(encode(decoded)) == decoded


async def last_answer(address, request, *content):
    """The first answer that is an error or leaves nothing more to wait for."""
    async with connect(address.url, proxy=None, max_queue=None) as socket:
        with suppress(ConnectionClosed):
            for message in (json.dumps(request | {"token": address.token}), *content):
                await socket.send(message)
        while (answer := json.loads(await socket.recv()))["type"] == "ack" or "seq" in answer:
            pass
        while answer["type"] == "checked" and content:
            while (answer := json.loads(await socket.recv()))["type"] == "ack":
                pass
        return answer


REMARKS = st.fixed_dictionaries(
    {"type": st.just("add"), "session": st.just("held"), "remark": messages(Remark)}
)


@examples(250)
@given(messages(Request) | REMARKS)
def test_any_request_is_answered_or_refused_and_leaves_the_session_readable(served, request):
    async def ask(address):
        own = request | {"session": next(IDS)} if request["type"] == "stream" else request
        answer = await last_answer(address, own, *[encode(End())] * (request["type"] == "stream"))
        if answer["type"] == "error":
            assert_typed(answer["code"], answer["message"])
        elif request["type"] in ("add", "assign"):
            assert await asking.stored(address, "held")

    served(ask)


WAV = b"RIFF\x24\0\0\0WAVEfmt "
FRAMES = st.builds(
    Frame,
    st.integers(0, 2),
    st.sampled_from([0, 0, 2, 2**64 - 1]),
    st.tuples(st.sampled_from([b"", WAV]), st.binary(max_size=40)).map(b"".join),
)


@examples(100)
@given(
    st.sampled_from([text_request(), Stream("s", "r", True, 1), Stream("s", "r", True, 2)]),
    st.lists(
        FRAMES.map(encode) | messages(Line | Check).map(json.dumps) | st.binary(max_size=12), max_size=4
    ),
)
def test_any_content_is_stored_or_refused(served, request, content):
    fields = msgspec.to_builtins(request) | {"session": next(IDS)}
    answer = served(lambda address: last_answer(address, fields, *content, encode(End())))
    if answer["type"] != "done":
        assert_typed(answer["code"], answer["message"])


TALK = [SPOKEN[n] for n in (0, 1, 3, 1, 5, 4, 6, 7)]
SHARES = st.integers(0, 20).map(lambda twentieths: twentieths / 20)
VISITS = st.lists(
    st.fixed_dictionaries(
        {
            "back": SHARES,  # of what is stored, to send again
            "on": SHARES,  # of what is left, to send
            "step": st.sampled_from([777, 1600, 16_000, 100_000]),
            "leaves": st.sampled_from(["closing", "cut off", "hanging"]),
        }
    ),
    max_size=4,
)


async def sent_in_visits(address, is_audio, visits):
    session, total, hanging = next(IDS), len(SCENE if is_audio else TALK), []
    request = Stream(session, "Room", True, 1) if is_audio else text_request(session)
    for visit in [*visits, {"back": 0, "on": 1, "step": 1600, "leaves": "ending"}]:
        socket = await connect(address.url, proxy=None, max_queue=None)
        await socket.send(encode(msgspec.structs.replace(request, token=address.token)))
        (stored,) = json.loads(await socket.recv())["offsets"]
        start, end = round(stored * (1 - visit["back"])), stored + round((total - stored) * visit["on"])
        for at in range(start, end, visit["step"] if is_audio else 1):
            sound = SCENE[at : min(at + visit["step"], end)].tobytes()
            await socket.send(encode(Frame(0, at, sound) if is_audio else Line(at, "tc"[at % 2], TALK[at])))
        if visit["leaves"] == "cut off":
            socket.transport.abort()
        elif visit["leaves"] == "closing":
            await socket.close()
        hanging.append(socket)
    await socket.send(encode(End()))
    assert [json.loads(answer) async for answer in socket][-1] == {"type": "done"}
    await asyncio.gather(*(socket.close() for socket in hanging))
    log = await asking.stored(address, session)
    history = History.of(log)
    return (
        *([event.text for event in log if isinstance(event, kind)] for kind in (Utterance, Turn)),
        [event.id for event in log if isinstance(event, Alert)],
        [turn.role for turn in history.turns],
        [flag.status for flag in history.flags.values()],
    )


@pytest.mark.parametrize("is_audio", [False, True])
def test_any_way_of_resending_stores_the_same_session(served, is_audio):
    expected = served(lambda address: sent_in_visits(address, is_audio, []))
    assert expected[:3] == (TALK, TALK, ["interpolation-4", "rupture-5"])

    @examples(20)
    @given(VISITS)
    def check(visits):
        assert served(lambda address: sent_in_visits(address, is_audio, visits)) == expected

    check()


async def refusal(address, request, *content):
    answer = await last_answer(address, msgspec.to_builtins(request), *map(encode, content))
    return answer["code"], answer["message"]


@pytest.mark.parametrize(
    ("request_", "content", "limit"),
    [
        (text_request(), Line(0, "t", "x" * 100_001), "100,000 characters"),
        (text_request(), Check("x" * 100_001), "100,000 characters"),
        (Add("s", Corrected(0, "x" * 100_001)), End(), "100,000 characters"),
        (Add("s", Note(0, "x" * 10_001, True)), End(), "10,000 characters"),
        (text_request(particulars=Particulars(client="x" * 201)), End(), "200 characters"),
        (Stream("s", "r", True, 0, {}, tuple(map(str, range(201)))), End(), "200 items"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
async def test_what_is_too_big_gets_a_typed_error_that_names_the_limit(service, request_, content, limit):
    code, message = await refusal(service, request_, content)
    assert code == "too_big" and limit in message


@pytest.mark.parametrize("message", [Line(0, "t", "x" * 2**21), Frame(0, 0, bytes(2**20))], ids=type)
async def test_a_message_past_the_limit_gets_a_typed_error_before_the_connection_closes(service, message):
    async with wire(service, text_request()) as sender:
        await sender.next("ack")
        with suppress(ConnectionClosed):
            await sender.send(message)
        assert (await sender.next("error"))["code"] == "too_big"


async def test_so_does_a_first_message(service):
    async with connect(service.url, proxy=None) as socket:
        with suppress(ConnectionClosed):
            await socket.send("x" * 2**21)
        assert json.loads(await socket.recv())["code"] == "too_big"


async def test_a_turn_of_five_thousand_words_is_scored(service):
    await hold_session(service, "Well?", "afterwards " * 5000)
    assert History.of(await asking.stored(service, "s")).turns[1].scores


@pytest.mark.parametrize(
    ("request_", "stored", "piece"),
    [
        (text_request(), lambda turns: turns, lambda at: Line(at, "t", "Well?")),
        (Stream("s", "r", True, 1), lambda turns: turns * 35_000, lambda at: Frame(0, at, bytes(2))),
    ],
    ids=["turns", "hours"],
)
def test_a_session_may_be_long_but_not_endless(request_, stored, piece):
    Intake(request_, [stored(5000)], paused=False).add(piece(stored(5000)))  # 5,000 turns, or 3 hours
    with pytest.raises(Refused, match="session is longer than the limit"):
        Intake(request_, [stored(20_000)], paused=False).add(piece(stored(20_000)))


async def test_a_flood_from_one_token_is_refused_and_spares_the_others(home, service, monkeypatch):
    monkeypatch.setattr(limits, "MOST_REQUESTS_AT_ONCE", 5)
    monkeypatch.setattr(limits, "MOST_REQUESTS_A_SECOND", 0.001)
    for _ in range(5):
        await asking.sessions(service)
    assert (await refusal(service, ListSessions()))[0] == "too_fast"
    await asking.sessions(enrol(home, service, "Dana", "supervisor"))


async def test_a_sender_faster_than_the_models_is_made_to_wait_and_not_refused(service, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WAITING_BYTES", 1000)
    monkeypatch.setattr(room, "TICK_SECONDS", 0.01)
    async with wire(service, text_request()) as sender:
        await sender.send(*(Line(n, "tc"[n % 2], "x" * 400) for n in range(30)))
        while (ack := await sender.next("ack"))["offsets"] != [30]:
            assert ack["received"][0] - ack["offsets"][0] <= 4
