import msgspec
from fakes import converse

from detectors.events.remarks import SuggestionRated, Verdict
from detectors.history import History
from detectors.looking_back import Reception, habits

LINES = ("Go on.", "Fine.", "I got that wrong.", "Thanks, it was hard.", "You are furious.", "It rained.")


def session(*remarks):
    return History.of([*converse(*LINES)[1], *remarks])


def test_habits_count_the_therapists_turns_words_and_repairs():
    history = session()
    kinds = {0: ("exploratory", "question"), 2: ("supportive", "other"), 4: ("supportive", "reflection")}
    for turn, (type, behaviour) in kinds.items():
        scores = {"type": type, "behaviour": behaviour}
        history.turns[turn] = msgspec.structs.replace(history.turns[turn], scores=scores)
    found = habits(history)
    assert (found.share("supportive"), found.share("directive")) == (2 / 3, 0)
    assert (found.reflections, found.questions, found.reflecting, found.talk) == (1, 1, 0.5, 9 / 16)
    assert (found.ruptures, found.repairs_tried, found.mended) == (1, 1, 1)


def test_a_dismissed_rupture_is_not_counted_against_anybody():
    assert habits(session(Verdict("rupture-1", "dismissed"))).ruptures == 0


def test_a_silent_session_has_no_shares():
    assert habits(History()).talk is None and habits(History()).share("supportive") is None


def test_reception_counts_the_last_word_on_each_alert_and_suggestion():
    changed = Verdict("rupture-1", "dismissed", by="Ana"), Verdict("rupture-1", "confirmed", by="Bo")
    rated = (SuggestionRated("rupture-1", "supportive", helpful) for helpful in (False, True))
    found = Reception()
    found.add(session(*changed, *rated))
    found.add(session(Verdict("rupture-1", "dismissed")))
    assert found.verdicts == {"rupture": {"confirmed": 1, "dismissed": 1}, "interpolation": {"unreviewed": 2}}
    assert found.helpful == {"supportive": {True: 1}}
