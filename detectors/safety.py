"""Safety, apart from the bond: risk signs, collusion and premature advice."""

import re
from collections.abc import Iterator

from detectors import labels, policy, words
from detectors.events import Alert, Event, Quote, ScoredTurn, Speech, updated
from detectors.history import History
from detectors.labels import Kind
from detectors.needs import Reading
from detectors.plain_risk import only_sounds_like_one, plain_statement

WHY = {
    "self": "suicide or self-harm",
    "other": "harm to somebody else",
    "abuse": "abuse, or somebody in danger",
    "reality": "losing touch with reality",
}
MISSTEPS: dict[Kind, tuple[str, str]] = {
    "collusion": ("collude", "The therapist may be going along with a harmful plan or a distorted belief."),
    "premature_advice": ("advice", "The therapist may have answered a feeling with a fix."),
}
RULE_PRECISION = (
    0.75  # about the share of its matches in the training conversations that are labelled as risk
)
PASSED_OVER = 0.3
ASKING = 0.7  # exploration
_NAMES_THE_RISK = re.compile(
    r"\b(suicid\w+|kill\w*|(un)?safe\w*|danger\w*|ending (it|your life)|(hurt|harm)\w*)\b"
)


def risk_signs(history: History, speech: Speech, reading: Reading | None, chance: float) -> Iterator[Event]:
    """Called for each utterance as well as each turn, so the same turn may come twice."""
    turn, text = speech.turn, speech.text
    plain = plain_statement(text)
    if plain:
        (kind, said), chance = plain, max(chance, RULE_PRECISION)
    elif reading and text.strip() and _is_likely(chance, text):
        kind, said = reading.likeliest("risk", labels.RISKS), reading.passages["risk"]
    else:
        return
    going_on = [
        flag
        for flag in history.flags.values()
        if flag.kind == "risk" and turn - flag.signs[-1] <= policy.RISK_EPISODE_TURNS
    ]
    # A hint must not use up the alert that a plain statement deserves, unless both came in one turn.
    if plain:
        going_on = [f for f in going_on if f.subtype == kind and (f.marker == "plain" or f.turn == turn)]
    if going_on:
        episode = going_on[-1]
        if turn not in episode.signs or (plain and all(said not in q.quote for q in episode.evidence)):
            signs = tuple(sorted({*episode.signs, turn}))
            yield updated(episode, signs=signs, evidence=(*episode.evidence, Quote(turn, said)))
        return
    uncertain = not history.roles or speech.role != "client"
    who = "Somebody (speaker uncertain)" if uncertain else "The client"
    yield Alert(
        id=f"risk-{kind}-{turn}",
        kind="risk",
        level="alert",
        turn=turn,
        confidence=round(chance, 2),
        why=f"{who} {'spoke plainly' if plain else 'may have given a sign'} of {WHY[kind]}.",
        evidence=(Quote(turn, said),),
        subtype=kind,
        marker="plain" if plain else "indirect",
        status="awaiting_therapist",
        signs=(turn,),
        speaker_uncertain=uncertain,
    )


def shows_risk(turn: ScoredTurn) -> bool:
    return bool(plain_statement(turn.text)) or _is_likely(turn.signals["risk"], turn.text)


def _is_likely(chance: float, text: str) -> bool:
    return chance >= policy.RISK and (chance >= policy.RISK_DESPITE_DENIAL or not only_sounds_like_one(text))


def after_therapist(
    history: History, turn: ScoredTurn, reading: Reading, limits: policy.Policy
) -> Iterator[Event]:
    yield from _take_up(history, turn)
    for kind, (signal, why) in MISSTEPS.items():
        if turn.signals[signal] < getattr(limits, kind) or not turn.text.strip():
            continue
        last = history.latest(kind)
        if last and turn.turn - last.signs[-1] <= policy.MISSTEP_EPISODE_TURNS:
            yield updated(last, signs=(*last.signs, turn.turn))
            continue
        yield Alert(
            id=f"{kind}-{turn.turn}",
            kind=kind,
            level="alert" if kind == "collusion" else "note",
            turn=turn.turn,
            confidence=round(turn.signals[signal], 2),
            why=why,
            evidence=(*history.lead_up("client"), Quote(turn.turn, reading.passages["missteps"])),
            signs=(turn.turn,),
        )


def _take_up(history: History, turn: ScoredTurn) -> Iterator[Event]:
    named = bool(_NAMES_THE_RISK.search(words.plain(turn.text)))
    asked = turn.scores["exploration"] >= ASKING and turn.signals["passed_over_risk"] < PASSED_OVER
    for flag in list(history.flags.values()):
        if flag.status == "awaiting_therapist" and turn.turn > flag.turn:
            if not words.sounds_like_listening(turn.text):
                yield updated(flag, status="taken_up" if named or asked else "not_taken_up")
        elif (
            flag.status == "not_taken_up"
            and named
            and turn.turn - flag.signs[-1] <= policy.RISK_TAKE_UP_TURNS
        ):
            yield updated(flag, status="taken_up")
