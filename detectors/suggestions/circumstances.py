"""What the judge reads of the last few turns. Labels and scores both give it, so fitting needs no scoring."""

from collections.abc import Sequence
from statistics import fmean

from detectors import features, labels, words
from detectors.events import ScoredTurn

LISTEN = "listen"  # "mm-hmm", or nothing: the fifth thing that a therapist can do next
RECENT_TURNS = 12
SHORT_WORDS = 4

# Those that can be given as a reason.
IN_WORDS = {
    "short": "the client said very little",
    "asks": "the client asked a question",
    "breaks_off": "the client has not finished",
    "disclosure": "the client has said something personal",
    "distress": "the client has voiced a painful feeling",
    "enjoyment": "the client has voiced something good",
    "after_supportive": "the last move was supportive",
    "after_directive": "the therapist was in the middle of explaining",
    "after_exploratory": "the client has just answered a question",
    "after_meaning": "the last move was an interpretation",
    "after_listen": "the client is in full flow",
}


def move_of(type: str | None, text: str) -> str:
    return LISTEN if words.sounds_like_listening(text) else type or "other"


def breaks_off(text: str) -> bool:
    return text.rstrip().endswith(("-", "\N{EM DASH}", "\N{EN DASH}", "...", "…", ","))


def circumstances(turns: Sequence[ScoredTurn]) -> dict[str, float]:
    recent = [turn for turn in turns[-RECENT_TURNS:] if turn.scores]
    found: dict[str, float] = {}
    for said in [turn for turn in recent if turn.role == "client"][-1:]:
        emotions = dict(said.scores.get("emotions", {}))
        found |= {
            "length": features.length(said.text),
            "short": len(words.words(said.text)) <= SHORT_WORDS,
            "listens": words.sounds_like_listening(said.text),
            "asks": words.ends_as_question(said.text),
            "breaks_off": breaks_off(said.text),
            "disclosure": said.scores["disclosure"],
            "enjoyment": emotions.pop("enjoyment", 0.0),
            "distress": max((level for name, level in emotions.items() if name != "surprise"), default=0.0),
            **{kind: said.scores[kind] for kind in labels.MARKERS},
        }
    if own := [turn for turn in recent if turn.role == "therapist"]:
        moves = [move_of(turn.scores["type"], turn.text) for turn in own]
        found |= {f"lately_{move}": fmean(one == move for one in moves) for move in moves}
        found |= {
            f"after_{moves[-1]}": 1,
            "therapist_length": features.length(own[-1].text),
            "therapist_breaks_off": breaks_off(own[-1].text),
            "exploration": own[-1].scores["exploration"],
            "empathy": own[-1].scores["empathy"],
        }
    return found
