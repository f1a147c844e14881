"""Rupture episodes: open, then repair attempted, then mended or left open. One episode raises one alert."""

from collections.abc import Iterator

from detectors import features, labels, policy, safety, timing, words
from detectors.events import Alert, Event, Flag, Quote, ScoredTurn, updated
from detectors.history import History, quote
from detectors.needs import Reading

WHY = {
    "minimal": "gave a clipped reply where more was invited",
    "denial": "may be denying a feeling to close the subject",
    "giveup": "may be giving up on the work",
    "avoid": "may be moving away from the subject",
    "appease": "may be agreeing without meaning it",
    "therapist": "may be complaining about the therapist",
    "method": "may be objecting to the work or to being here",
    "pushback": "may be pushing back at what the therapist said",
    "control": "may be pressing or directing the therapist",
}
UNFINISHED = ("open", "repair_attempted")
MIXED = 0.5  # chance of the weaker kind
MOST_QUOTES = 6
BACK_AT_WORK_WORDS, BACK_AT_WORK_DISCLOSURE = 12, 1.0


def after_client(
    history: History, turn: ScoredTurn, reading: Reading, limits: policy.Policy
) -> Iterator[Event]:
    last = history.latest("rupture")
    episode = last if last and turn.turn - last.signs[-1] <= policy.RUPTURE_EPISODE_TURNS else None
    sign = turn.signals["marker"] if turn.text.strip() else 0.0
    clear = sign >= policy.RUPTURE_GOES_ON and turn.signals["clear_marker"] >= limits.rupture_alert
    if clear and not (episode and episode.level == "alert"):
        if episode:
            yield updated(episode, status="escalated")
        yield from _open(history, turn, reading, clear=True, earlier=episode)
    elif episode and sign >= policy.RUPTURE_GOES_ON:
        certain = sign >= limits.rupture_note
        yield updated(
            episode,
            signs=(*episode.signs, turn.turn),
            evidence=(*episode.evidence, *[_marker_quote(turn, reading)] * certain)[:MOST_QUOTES],
            status="open" if certain and episode.status == "mended" else episode.status,
        )
    elif sign >= limits.rupture_note:
        yield from _open(history, turn, reading, clear=False, earlier=None)
    elif last and last.status in UNFINISHED:
        if _comes_back(turn, last):
            yield updated(last, status="mended")
        elif turn.turn - last.signs[-1] > policy.RUPTURE_FOLLOW_TURNS:
            yield updated(last, status="left_open")


def after_therapist(history: History, turn: ScoredTurn) -> Iterator[Event]:
    episode = history.latest("rupture")
    if episode and episode.status in UNFINISHED:
        tried = [move for move in labels.REPAIRS if turn.signals[f"repair_{move}"] >= policy.REPAIR]
        if new := [move for move in tried if move not in episode.repairs]:
            yield updated(episode, status="repair_attempted", repairs=(*episode.repairs, *new))


def leave_open(history: History) -> Iterator[Event]:
    episode = history.latest("rupture")
    if episode and episode.status in UNFINISHED:
        yield updated(episode, status="left_open")


def _open(
    history: History, turn: ScoredTurn, reading: Reading, clear: bool, earlier: Flag | None
) -> Iterator[Event]:
    if not earlier:
        yield from leave_open(history)
    weaker, stronger = sorted(labels.MARKERS, key=turn.scores.__getitem__)
    marker = reading.likeliest(f"{stronger}_marker")
    trigger = _trigger(history, earlier.signs[0] if earlier else turn.turn)
    quotes = [
        *([quote(trigger)] if trigger else []),
        *(earlier.evidence[-2:] if earlier else []),
        *history.lead_up("therapist"),
        _marker_quote(turn, reading),
    ]
    yield Alert(
        id=f"rupture-{turn.turn}",
        kind="rupture",
        level="alert" if clear else "note",
        turn=turn.turn,
        confidence=round(turn.signals["marker"], 2),
        why=f"The client {WHY[marker]}{_circumstance(history, turn, earlier)}.",
        evidence=tuple(sorted({q.turn: q for q in quotes}.values(), key=lambda q: q.turn)),
        subtype="mixed" if turn.scores[weaker] >= MIXED else stronger,
        marker=marker,
        status="open",
        signs=(*(earlier.signs if earlier else ()), turn.turn),
        trigger=trigger.turn if trigger else None,
        repairs=earlier.repairs if earlier else (),
    )


def _marker_quote(turn: ScoredTurn, reading: Reading) -> Quote:
    return Quote(turn.turn, reading.passages["rupture"])


def _trigger(history: History, first_sign: int) -> ScoredTurn | None:
    """The likeliest misstep just before the first sign, if any is likely at all."""

    def misstep(turn: ScoredTurn) -> float:
        return max(turn.signals[name] for name in features.TRIGGERS)

    before = [
        t for t in history.turns[max(0, first_sign - 4) : first_sign] if t.role == "therapist" and t.scores
    ]
    return max((turn for turn in before if misstep(turn) >= policy.TRIGGER), key=misstep, default=None)


def _circumstance(history: History, turn: ScoredTurn, earlier: Flag | None) -> str:
    if turn.timing and timing.is_slow(turn.timing):
        return f", after a pause of {turn.timing.pause:.0f} seconds"
    if any(before.timing and before.timing.interrupts for before in history.recent("therapist", 1)):
        return ", after being interrupted"
    if turn.timing and turn.timing.interrupts:
        return ", cutting in on the therapist"
    return ", after an earlier faint sign" if earlier else ""


def _comes_back(turn: ScoredTurn, episode: Flag) -> bool:
    if safety.shows_risk(turn):  # it may be opening up, but must never be shown as a repair that worked
        return False
    opens_up = (
        turn.scores["disclosure"] >= BACK_AT_WORK_DISCLOSURE
        and len(words.words(turn.text)) >= BACK_AT_WORK_WORDS
    )
    return turn.signals["mend"] >= policy.MEND or (opens_up and bool(episode.repairs))
