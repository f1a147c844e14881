import json
from argparse import ArgumentParser

import fakes
import pytest
from language_server import data, serving, wanted

from detectors.problems import Problem
from tui import language_options
from tui.cli import main


def endpoint(*arguments):
    parser = ArgumentParser()
    language_options.add(parser)
    return language_options.endpoint(parser.parse_args(arguments))


def test_no_language_model_is_used_unless_named():
    assert endpoint() is None
    with pytest.raises(Problem, match="needs --endpoint"):
        endpoint("--endpoint-model", "some")


def test_a_remote_one_needs_a_flag_and_is_announced(capsys):
    with pytest.raises(Problem, match="--allow-remote-endpoint"):
        endpoint("--endpoint", "https://clinic.invalid")
    assert endpoint("--endpoint", "https://clinic.invalid", "--allow-remote-endpoint")
    assert "sent to clinic.invalid" in capsys.readouterr().err


def test_evaluate_shows_the_endpoint_beside_the_built_in_scorer(tmp_path, monkeypatch, capsys):
    def evaluate(*arguments):
        assert main(["evaluate", str(path), *arguments]) == 0
        return capsys.readouterr()

    def answer(request):
        level = levels[data(request)["transcript"][-1]["text"]]
        return {name: "other" if name == "type" else level for name in wanted(request)} if level < 2 else 500

    monkeypatch.setattr("tui.commands.evaluate.load_kit", lambda *arguments: fakes.kit())
    levels, path = {"Sit down.": 0, "That was hard.": 1, "Hello there.": 2}, tmp_path / "labelled.jsonl"
    turns = [{"role": "therapist", "text": text, "labels": {"empathy": n % 2}} for text, n in levels.items()]
    path.write_text(json.dumps({"id": "a", "turns": turns}))
    with serving(answer) as server:
        both = json.loads(evaluate("--format", "json", "--endpoint", server.url).out)
        table = evaluate("--endpoint", server.url)
    assert both["built_in"] == json.loads(evaluate("--format", "json").out)
    assert (both["endpoint"]["r.empathy"]["value"], both["endpoint_misses"]) == (1, 1)
    assert table.out.split()[:5] == ["figure", "built-in", "95%", "interval", "endpoint"]
    assert "HTTP 500, so a turn keeps its built-in scores (1 of 3 turns)" in table.err
