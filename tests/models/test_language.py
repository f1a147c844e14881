import itertools
import time

import fakes
import msgspec
import pytest
from language_server import completion, data, serving, wanted

from detectors.problems import Problem
from live.pipeline.advice import scored_by
from models.language.endpoint import KEY_VARIABLE, Endpoint, EndpointError
from models.language.excerpt import MOST_CHARACTERS, excerpt
from models.language.scorer import GIVE_UP_AFTER


class Word(msgspec.Struct):
    word: str


def hello(request):
    return {"word": "hello"}


def ask(endpoint):
    return endpoint.ask("Say a word.", {"said": "private"}, Word).word


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_any_usual_form_of_the_address_works(path):
    with serving(hello) as server:
        assert ask(Endpoint(server.url + path, "", 30)) == "hello"
    assert server.requests[0]["path"] == "/v1/chat/completions"
    assert "model" not in server.requests[0]


@pytest.mark.parametrize("host", ["clinic.invalid", "192.0.2.1", "localhost.invalid", "127.0.0.1.invalid"])
def test_an_address_off_this_machine_must_be_allowed(host):
    with pytest.raises(Problem, match="--allow-remote-endpoint"):
        Endpoint(f"http://{host}/v1", "", 30)
    assert not Endpoint(f"http://{host}/v1", "", 30, allow_remote=True).is_local


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST", "127.0.0.1", "[::1]"])
def test_loopback_needs_no_permission(host):
    assert Endpoint(f"http://{host}:8080", "", 30).is_local


@pytest.mark.parametrize(
    "address",
    [
        "",
        "localhost:8080",
        "http://localhost:99999",
        "http://[",
        "http://a:secret@localhost",
        "http://localhost?k=secret",
    ],
)
def test_a_bad_address_is_a_problem_that_repeats_no_secret(address):
    with pytest.raises(Problem) as raised:
        Endpoint(address, "", 30, allow_remote=True)
    assert "secret" not in str(raised.value)


def test_the_key_comes_from_the_environment(monkeypatch):
    with serving(hello) as server:
        monkeypatch.delenv(KEY_VARIABLE, raising=False)
        ask(server.endpoint())
        monkeypatch.setenv(KEY_VARIABLE, "secret\n")
        ask(server.endpoint())
        monkeypatch.setenv(KEY_VARIABLE, "sec\nret")
        with pytest.raises(Problem, match=KEY_VARIABLE):
            server.endpoint()
    assert [request["headers"]["Authorization"] for request in server.requests] == [None, "Bearer secret"]


def test_neither_a_proxy_nor_a_redirect_takes_the_session_elsewhere(monkeypatch):
    with serving(hello) as elsewhere, serving(lambda request: 307) as server:
        server.location = elsewhere.url
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(EndpointError, match="HTTP 307"):
            ask(server.endpoint())
    assert not elsewhere.requests


def test_thinking_aloud_and_a_fence_are_passed_over():
    with serving(lambda request: completion('<think>{hm}</think>\n```json\n{"word": "hi"}\n```')) as server:
        assert ask(server.endpoint()) == "hi"


@pytest.mark.parametrize(
    "body",
    [b"", b"private", b'{"choices": []}', b"\xff", completion('{"word": 3}'), completion('{"word": "priv')],
)
def test_a_malformed_answer_is_an_error_that_quotes_nothing(body):
    with serving(lambda request: body) as server, pytest.raises(EndpointError, match="malformed") as raised:
        ask(server.endpoint())
    assert "priv" not in str(raised.value)


def test_an_answer_that_never_ends_is_cut_off():
    with serving(lambda request: itertools.repeat(b" " * 9999)) as server:
        with pytest.raises(EndpointError, match="too long"):
            ask(server.endpoint())
        server.answer = lambda request: (time.sleep(0.02) or b" " for _ in itertools.count())
        with pytest.raises(EndpointError, match="within"):
            ask(server.endpoint(0.2))


def test_a_server_that_hangs_up_is_an_error():
    with serving(hello) as server:
        server.process_request = lambda connection, address: connection.close()
        with pytest.raises(EndpointError, match="could not be reached"):
            ask(server.endpoint())


def test_a_long_session_is_cut_from_the_left():
    kept = excerpt([("therapist", "first"), ("client", "x" * 9999 + " end"), ("therapist", "last")])
    assert [turn["text"][-4:] for turn in kept] == [" end", "last"]
    assert sum(len(turn["text"]) for turn in kept) == MOST_CHARACTERS


def rater(request):
    given = {"type": "meaning", "empathy": 2, "sadness": 1, "disclosure": 2}
    return {name: given.get(name, 0) for name in wanted(request)}


def test_as_a_scorer_it_gives_the_scales_at_one_request_a_turn():
    with serving(rater) as server:
        kit = scored_by(server.endpoint(), fakes.kit(), pytest.fail)
        detectors, _ = fakes.converse("How was it?", "You never listen.", models=kit.text)
        detectors.before(2)
    therapist, client = (turn.scores for turn in detectors.history.turns)
    assert (therapist["type"], therapist["empathy"], therapist["exploration"]) == ("meaning", 2, 0)
    assert (client["disclosure"], client["emotions"]["sadness"], client["emotions"]["anger"]) == (2, 1, 0)
    assert detectors.history.latest("rupture")
    assert [len(data(request)["transcript"]) for request in server.requests] == [1, 2]
    assert kit.versions["scales"] == "scripted"


def test_a_turn_rated_off_the_scale_keeps_its_scores_and_a_run_of_them_is_a_problem():
    misses = []
    with serving(lambda request: rater(request) | {"empathy": 7}) as server:
        models = scored_by(server.endpoint(), fakes.kit(), misses.append).text
        [turn] = fakes.converse("How was it?", models=models)[0].history.turns
        assert turn.scores == fakes.converse("How was it?")[0].history.turns[0].scores
        assert len(misses) == 1
        with pytest.raises(Problem, match="giving up"):
            fakes.converse(*["And then?"] * GIVE_UP_AFTER, models=models)
