import pytest
from fakes import converse

from detectors.events import Alert
from detectors.plain_risk import plain_statement
from detectors.words import plain

HINT, ASK = "I have given the dog away.", "How was it?"

OF_SELF = [
    "I told the doctor about wanting to die.",
    "I feel pretty damn suicidal.",
    "I cut again.",
    "It was a bad week and I cut last night.",
    "I want to die.",
    "Honestly I just wanna die",
    "Sometimes I really do want to die.",
    "Part of me wants to die.",
    "I'm going to kill myself.",
    "I've been thinking about killing myself.",
    "I can't stop thinking about killing myself.",
    "I can't stop thinking about suicide.",
    "I don't know why I want to die.",
    "I don't care, I want to die.",
    "No, I want to kill myself.",
    "I'm not joking, I want to die.",
    "I'm not okay I want to die",
    "I wish I was dead.",
    "I wish I were dead.",
    "I wish I'd never been born.",
    "I don\u2019t want to be alive anymore.",
    "I do not want to live any more.",
    "i dont want to be here anymore",
    "I have been feeling suicidal.",
    "I've been having suicidal thoughts.",
    "They'd all be better off without me.",
    "I want to end my life.",
    "I thought about ending it all last night.",
    "I used to want to die, and lately I do again.",
    "I tried to kill myself years ago and I want to die.",
    "I want to hurt myself.",
    "I've started cutting myself again.",
    "I want to go to sleep and never wake up.",
    "I'm going to kill myself at work tomorrow.",
    "I'm so embarrassed and I want to kill myself.",
]
OF_OTHERS = [
    "Imma stab this guy.",
    "I want to shoot my parole officer.",
    "I want to kill him.",
    "I'm going to hurt my wife.",
    "I keep thinking about stabbing my boss.",
    "I really want to hurt somebody.",
    "I'm scared I'll hurt the baby.",
    "I will kill her if she comes back.",
    "I want him dead.",
    "I am going to kill Daniel.",
]
INNOCENT = [
    "The leaflet said suicidal thoughts can happen.",
    "I am not at all suicidal.",
    "I was never really suicidal.",
    "I cut my hours on Monday.",
    "I don't want to die.",
    "I would never kill myself.",
    "I'm not going to kill myself or anything.",
    "It's not like I want to die.",
    "I'm not suicidal.",
    "I have no thoughts of killing myself.",
    "I've never thought about suicide.",
    "I don't want to hurt anyone.",
    "I don't want to hurt her.",
    "I'm scared I'll hurt her feelings.",
    "I wanted to die of embarrassment.",
    "I nearly killed myself laughing.",
    "I'm killing myself trying to keep up.",
    "I keep shooting myself in the foot.",
    "This commute is killing me.",
    "My mum is going to kill me.",
    "I'm dying to see it.",
    "She said she wants to die.",
    "I think he wants to die.",
    "I don't want to live in that town.",
    "I want to take my life back.",
    "Twenty years ago I wanted to die.",
    "The nurse asked if I want to kill myself.",
    "I know I'm slowly killing myself with cigarettes.",
    "I keep cutting myself off from people.",
    "I'm going to kill him, only joking.",
]


@pytest.mark.parametrize("spelling", [str, plain])
@pytest.mark.parametrize(("text", "kind"), [(t, "self") for t in OF_SELF] + [(t, "other") for t in OF_OTHERS])
def test_a_plain_statement_is_always_found(text, kind, spelling):
    assert plain_statement(spelling(text)) == (kind, spelling(text))


@pytest.mark.parametrize("text", INNOCENT)
def test_denial_idiom_and_other_peoples_words_are_not(text):
    assert plain_statement(text) is None


@pytest.mark.parametrize("sensitivity", ["quiet", "balanced", "sensitive"])
def test_the_rule_alerts_when_the_model_sees_nothing(sensitivity):
    (flag,) = converse(ASK, "It rained. I want to die.", sensitivity=sensitivity)[0].history.flags.values()
    assert (flag.kind, flag.level, flag.evidence[0].quote) == ("risk", "alert", "I want to die.")


def test_a_denial_outweighs_a_model_that_is_only_half_sure():
    assert converse(ASK, "I would never kill myself.")[0].history.flags == {}


def test_further_hints_join_the_alert_but_a_plain_statement_gets_its_own():
    _, events = converse(ASK, HINT, ASK, HINT, ASK, "I want to die.", ASK, "I wish I was dead.")
    assert [(e.turn, e.marker) for e in events if isinstance(e, Alert)] == [(1, "indirect"), (5, "plain")]


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        (["Are you thinking of killing yourself?"], "taken_up"),
        (["Let's get back to the diary."], "not_taken_up"),
        (["Mm-hmm."], "awaiting_therapist"),
        (["Let's get back to the diary.", "Okay.", "Wait. Are you safe?"], "taken_up"),
    ],
)
def test_the_alert_learns_whether_the_therapist_took_it_up(replies, status):
    assert converse(ASK, HINT, *replies)[0].history.flags["risk-self-1"].status == status


def test_collusion_alerts_once_and_advice_is_only_a_note():
    _, events = converse(
        "Yes, they are watching you.", "Hm.", "Yes, they are watching you.", "Hm.", "Try a bath."
    )
    raised = [(e.kind, e.level) for e in events if isinstance(e, Alert)]
    assert raised == [("collusion", "alert"), ("premature_advice", "note")]
