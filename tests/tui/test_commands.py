import asyncio
import json
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from clinic import enrol, hold_session

from detectors.events import Particulars
from live.archive.store import Store
from live.home import Home
from tui.cli import main
from tui.commands.demo import SCENE

TALK = "Therapist: How did the homework go?\nClient: You never listen to me. This is a waste of my time.\n"


@pytest.fixture
def run(capsys):
    async def command(*arguments):
        status = await asyncio.to_thread(main, [str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def talk(tmp_path):
    (tmp_path / "talk.txt").write_text(TALK)
    return tmp_path / "talk.txt"


@pytest.fixture
def no_service(monkeypatch):
    with socket.socket() as held:  # bound and not listening, so that nobody else can be there
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("RUPTUREWATCH_SERVER", f"ws://127.0.0.1:{held.getsockname()[1]}")
        yield


def one_line(result, *parts):
    status, out, err = result
    assert (status, out, len(err.splitlines())) == (1, "", 1)
    assert all(part in err for part in parts), err


@pytest.mark.parametrize("command", [("analyze",), ("stream", "--consent")])
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.wav", b"", "empty"),
        ("a.txt", b"", "empty"),
        ("a.mp3", b"These are only words.\n" * 50, "not a recording"),
        ("a.wav", bytes(range(256)) * 40, "not a recording"),
        ("a.jsonl", b'{"id": 1, "turns": [', "line 1"),
        ("missing.wav", None, "no such file"),
    ],
)
async def test_a_bad_file_gets_one_line(run, tmp_path, no_service, command, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    one_line(await run(*command, tmp_path / name), name, cause)


@pytest.mark.parametrize(
    "command", [("events",), ("events", "s"), ("watch",), ("stream", SCENE, "--consent")]
)
def test_no_service_gets_one_line(launch, no_service, command):
    process = launch(*command)
    out, err = process.communicate(timeout=60)
    one_line((process.returncode, out, err), "no service is running at ws://127.0.0.1")


@pytest.mark.parametrize("command", [("events",), ("watch",), ("stream", SCENE, "--consent")])
async def test_a_wrong_token_gets_one_line(launch, service, command):
    process = launch(*command, RUPTUREWATCH_TOKEN="wrong")
    out, err = await asyncio.to_thread(process.communicate, timeout=60)
    one_line((process.returncode, out, err), "refused the token")


async def test_a_second_service_is_told_of_the_first_or_of_the_port_in_use(
    run, service, tmp_path, monkeypatch
):
    port = urlsplit(service.url).port
    one_line(await run("serve", "--port", port), "a service is running")
    monkeypatch.setenv("RUPTUREWATCH_HOME", str(tmp_path / "other"))
    one_line(await run("serve", "--port", port), f"port {port} is already in use")


async def test_nothing_is_sent_or_saved_without_consent(run, talk, home):
    one_line(await run("stream", talk), "--consent")
    one_line(await run("analyze", talk, "--save"), "--consent")
    assert not home.folder.exists()


async def test_analyze_stores_nothing_and_goes_on_after_a_bad_file(run, talk, home):
    status, out, err = await run("analyze", talk.with_name("missing.txt"), talk)
    assert status == 1 and "missing.txt" in err
    assert "RUPTURE (confrontation)" in out and "Turns: 2. Alerts: 1." in out
    assert not home.folder.exists()


async def test_a_conversation_file_keeps_its_ids_and_its_turns(run, tmp_path):
    turns = [{"role": "client", "text": text} for text in ("I went out.", "Mm-hmm.", "")]
    (tmp_path / "a.jsonl").write_text(
        json.dumps({"id": "one", "turns": turns}) + '\n{"id": "two", "turns": []}\n'
    )
    events = [
        json.loads(line)
        for line in (await run("analyze", tmp_path / "a.jsonl", "--format", "jsonl"))[1].splitlines()
    ]
    assert [(e["session"], e["text"]) for e in events if e["type"] == "turn"] == [
        ("one", t["text"]) for t in turns
    ]
    assert [e["session"] for e in events if e["type"] == "summary"] == ["one", "two"]


async def test_named_speakers_are_guessed_aloud_and_can_be_overridden(run, talk):
    talk.write_text("Sam: I did not sleep, and I miss my dad.\nDana: What was that like for you?\n")
    assert "Dana is the therapist" in (await run("analyze", talk))[2]
    assert "therapist  I did not sleep" in (await run("analyze", talk, "--therapist", "sam"))[1]


async def test_a_saved_session_is_listed_read_and_erased_with_no_service(run, talk, no_service):
    printed = (await run("analyze", talk, "--save", "--consent", "--format", "jsonl"))[1]
    session = (await run("sessions"))[1].split("\t")[0]
    assert (await run("events", session))[:2] == (0, printed)
    one_line(await run("delete", session), "--yes")
    assert (await run("delete", session, "--yes"))[0] == 0
    one_line(await run("events", session), "was erased")


async def test_a_folder_is_read_whole_and_an_export_is_restored_with_its_remarks(run, no_service, tmp_path):
    (folder := tmp_path / "week").mkdir()
    for name, text in {"a.txt": TALK, "b.txt": "", ".hidden": "x"}.items():
        (folder / name).write_text(text)
    status, _, err = await run("analyze", folder, "--save", "--consent", "--client-code", "K7")
    assert status == 1 and "b.txt" in err and "hidden" not in err
    first = (await run("sessions"))[1].split("\t")[0]
    assert (
        "consent to analysis, research"
        in (await run("assign", first, "--trainee", "Ana", "--consent-to", "Research"))[2]
    )
    await run("export", first, "--format", "jsonl", "-o", tmp_path / "out.jsonl")
    await run("analyze", tmp_path / "out.jsonl", "--save", "--consent")
    rows = [row.split("\t") for row in (await run("sessions"))[1].splitlines()]
    assert [row[-2:] for row in rows] == [["Ana", "K7"]] * 2
    logs = [(await run("events", row[0]))[1].replace(row[0], "") for row in rows]
    assert logs[0] == logs[1] and "reassigned" in logs[0]
    assert [row.split("\t")[2].split()[0] for row in (await run("audit", first))[1].splitlines()] == [
        "imported",
        "reassigned",
        "exported",
        "viewed",
    ]


async def test_another_computer_lists_only_its_own_sessions(run, home, service, tmp_path, monkeypatch):
    ana = enrol(home, service, "Ana", "trainee")
    await hold_session(service, "Hello.", session="hers", particulars=Particulars(trainee="Ana"))
    await hold_session(service, "Hello.", session="his", particulars=Particulars(trainee="Ben"))
    monkeypatch.setenv("RUPTUREWATCH_HOME", str(tmp_path / "laptop"))
    Home.of_user().create()
    Home.of_user().pair(ana)
    assert [row.split("\t")[0] for row in (await run("sessions"))[1].splitlines()] == ["hers"]


async def test_a_list_has_headings_and_lines_up_only_at_a_terminal(run, home, monkeypatch):
    await run("people", "add", "Room 12", "--role", "room")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert (await run("people"))[1] == "name     role  access\nRoom 12  room  cannot connect\n"


async def test_people_are_added_given_tokens_and_removed(run, home):
    await run("people", "add", "Dr Lee", "--role", "supervisor")
    one_line(
        await run("people", "add", "Ana", "--role", "trainee", "--supervisor", "Dr Li"),
        "no supervisor is called Dr Li",
    )
    await run("people", "add", "Ana", "--role", "trainee", "--supervisor", "dr lee")
    assert (await run("people"))[1] == (
        "Ana\ttrainee\tcannot connect\tsupervised by Dr Lee\nDr Lee\tsupervisor\tcannot connect\n"
    )
    token, roll = (await run("people", "token", "ana", "--days", 1))[1].strip(), Store(home).roll
    assert roll.bearer(token).name == "Ana" and "Ana\ttrainee\tcan connect" in (await run("people"))[1]
    one_line(await run("people", "remove", "Dr Lee"), "still supervises Ana")
    one_line(await run("people", "add", "Dr Lee", "--role", "room"), "still supervises Ana")
    one_line(await run("people", "add", "Dr Osei", "--role", "room", "--quotes"), "only for a consumer")
    assert "every supervisor" in (await run("people", "add", "Ana", "--role", "trainee"))[2]
    await run("people", "remove", "Ana")
    assert roll.bearer(token) is None


async def test_stream_prints_its_session_and_events_follows_it_live(launch, service, talk):
    watcher = launch("events")
    assert "connected" in await asyncio.to_thread(watcher.stderr.readline)
    session, _ = await asyncio.to_thread(
        launch("stream", talk, "--consent", "--speed", 0, "--room", "Two").communicate
    )
    stored, _ = await asyncio.to_thread(launch("events", session.strip()).communicate)
    assert json.loads(stored.splitlines()[0])["room"] == "Two"
    assert [
        await asyncio.to_thread(watcher.stdout.readline) for _ in stored.splitlines()
    ] == stored.splitlines(True)


async def test_evaluate_measures_labelled_conversations(run, tmp_path):
    turns = [
        {"role": role.lower(), "text": text}
        for role, text in (line.split(": ") for line in TALK.splitlines())
    ]
    path = tmp_path / "labelled.jsonl"
    path.write_text(json.dumps({"id": "a", "turns": turns}))
    one_line(await run("evaluate", path), "labelled.jsonl", "nothing to measure")
    turns[1]["labels"] = {"confrontation": {"marker": "therapist", "salience": 3}}
    path.write_text(json.dumps({"id": "a", "turns": turns}))
    one_line(await run("evaluate", path), "line 1", "salience")
    path.write_text(path.read_text().replace("3", "2"))
    assert json.loads((await run("evaluate", path, "--format", "json"))[1])["rupture.f1"]["value"] == 1


def test_help_and_the_dashboard_import_no_model_library():
    script = "import sys, tui.cli, tui.commands.watch; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"onnxruntime", "faster_whisper", "gensim", "av"} & set(loaded)
