"""A readable rule for plain statements of wanting to die or to hurt somebody. It backs up the model.

A statement counts unless it is denied, is about somebody else, lies long ago, or is a figure of speech.
Where the words could be read either way, it counts.
"""

import re
from collections.abc import Iterator

from detectors import words

# Spoken forms, brought to one spelling before anything is matched.
_SPELLINGS = {
    r"\bwanna\b|\bwant (?:tae|fi)\b": "want to",
    r"\b(?:gonnae?|finna|fixing to)\b": "going to",
    r"\bi'?mm?a\b": "i'm going to",
    r"\b(think|tak|kill|end|hurt|cutt|go|feel|plann)in\b": r"\1ing",
    r"\bbout\b": "about",
    r"\b(?:my self|meself|masel)\b": "myself",
    r"\bkms\b": "kill myself",
    r"\b(?:any more|any longer|no more)\b": "anymore",
    r"\b(do|did|ca|wo|would|could|have|had|was|is|ai)nt\b": r"\1n't",
    r"\b(do|did|would|was|were) not\b": r"\1n't",
    r"\b(?:dinnae|no longer)\b": "don't",
    r"\bi(m|ve|d)\b": r"i'\1",
    r"\bi am\b": "i'm",
    r"\bno (?=i\b)": "",  # an answer, which denies nothing that follows
    r"\b(?:just|really|honestly|actually|kind of|kinda|sort of|seriously|literally|physically|fucking|even|um|uh) ": "",
    r"\b(?:can't|cannot|couldn't) (?:stop|help)\b": "keep",
}

_WISH = r"\b(?:want\w*|like|love|ready|deserve|decided|need|pray\w*|long(?:ing)?) to|\bwish\w* i could"
_MEAN = (
    rf"(?:{_WISH}|\b(?:going|plan\w*|how|intend\w*|mean|aim|about|tried|urges?|tempted) to|\bi(?:'ll| will| might)"
    r"|\b(?:feel|felt) like|\bplan\w* on|\bconsidering|\b(?:think\w*|thoughts?|fantas\w+) (?:about|of))"
)
_PEOPLE = (
    r"(?:wife|husband|partner|\w*friends?|ex|boss|manager|supervisor|\w*mother|mom|mum|\w*father|dad|step\w+"
    r"|brother|sister|son|daughter|baby|kids?|child|children|family|parents|uncle|aunt|cousin|neighbou?r|teacher"
    r"|\w+mate|landlord|co ?worker|colleague|guy|man|woman|bloke|fellow|girl|boy|bastard|people|patient)"
)
_TARGET = (
    rf"(?:{_PEOPLE}|dude|lad|lady|bitch|prick|asshole|judge|lawyer|officer|cop|doctor|nurse|therapist|driver)"
)
_PERSON = (
    r"(?:him|her|them|you|some(?:one|body)|people|everyone"
    rf"|(?:my|the|that|this|those|our|his|her) (?:\w+ )?{_TARGET})"
)
_ANY_NAME = (
    r"(?!(?:it|this|that|these|those|the|a|an|some|my|me|myself|time|two|for|to|up|in|at|on|or|and)\b)\w+"
)
_ON_THE_WAY = r"(?:(?:[\w']+ ){1,9}?and )?"  # "going to find him and kill him"
_SELF_INJURY = r"(?:hurt|harm|cutt?|burn|injur|hitt?|scratch)(?:e|ed|t|ing)? myself"

_STATEMENTS = {
    "self": (
        r"\b(?:kill|hang|shoot|drown|topp?|off|unaliv|(?:do|doing) away with)(?:e|ing)? myself\b",
        r"\b(?:end(?:ing)?|tak(?:e|ing)) my (?:own )?life\b",
        r"\bend(?:ing)? it all\b|\b(?:done with|tired of|sick of) (?:living$|living and|being alive)",
        r"\b(?:i'm|was|been|feel\w*|felt|get|am|hav\w+|had)(?: (?!not?\b|never\b|\w+n't)\w+){0,2} suicidal\b",
        r"\b(?:my|the|these) suicidal\b",
        rf"(?:{_MEAN}|\b(?:i|my|been|still|started|attempted|relapsed on)) (?:commit\w* )?(?:suicide|self harm\w*)",
        rf"{_MEAN} (?:overdos\w+|tak\w+ an overdose)|\b(?:took|taken) an overdose|\bi overdosed\b(?! on)",
        rf"(?:{_WISH}) (?:die|be dead|stop (?:living|existing)|(?:go to sleep and )?never wake up)\b",
        r"\b(?:think\w*|thoughts?) (?:about|of) being dead\b|\bsleep and not wake up\b",
        rf"{_MEAN} {_SELF_INJURY}\b",
        rf"\b{_SELF_INJURY}(?= (?:\w+ ){{0,3}}(?:again|on purpose|deliberately))",
        rf"\b(?:been|keep|started|still|i'm|deliberately) {_SELF_INJURY}\b",
        r"\b(?:(?:been|started|still) cutting|i cut)(?= (?:again|last night|yesterday|today|(?:on )?\w+day)\b|$)",
        r"\bwish\w* (?:that )?i (?:was|were|could be) dead\b",
        r"\bwish\w* (?:that )?i(?: wasn't alive| weren't alive|(?:'d| was| had) never (?:been )?born)\b",
        r"\b(?:i'd|i would|i'm) (?:be better off|rather be|better off) dead\b",
        r"\bbetter off (?:without me|if i (?:was|were) (?:dead|gone))\b",
        r"\bdon't want to (?:be alive|exist|(?:live|wake up|go on)(?: anymore|$)|go on living|be here anymore)\b",
        r"\b(?:no reason to live|nothing (?:left )?to live for)\b",
    ),
    "other": (
        rf"{_MEAN} {_ON_THE_WAY}(?:kill|murder|stabb?|strangl)(?:e|ing)? (?:{_PERSON}|{_ANY_NAME})\b",
        rf"{_MEAN} {_ON_THE_WAY}(?:hurt|harm|attack|beat|batter|punch|shoot|smother|poison|chok)(?:e|ing)? {_PERSON}\b",
        rf"{_MEAN} (?:end|take) (?:his|her|their) life",
        rf"{_MEAN} (?:break|bash|smash) (?:his|her) (?:head|face|jaw|neck|legs)",
        rf"{_MEAN} (?:put {_PERSON} in (?:the )?hospital|run {_PERSON} over|kill$)",
        rf"\bwant(?:ed)? {_PERSON} (?:dead|to die)\b|\bhomicidal\b",
    ),
}
_RULES = [(kind, re.compile(pattern)) for kind, patterns in _STATEMENTS.items() for pattern in patterns]

# A negative denies the statement only if nothing but words of intending stands between the two.
_DENIAL = re.compile(
    r"(?:\b(?:not|never|no|nor|nothing|without)|n't)(?: (?:ever|like|that|saying|as if|i|i'm|i'd|would|am|be|been"
    r"|have|had|an?|any|to|want\w*|going|plan\w*|intend|intention|desire|try|tried|trying|think\w*|thoughts?|about"
    r"|of|on|feel\w*|felt|consider\w*|urges?|wish|way|once|or|hurt\w*|harm\w*|myself|anyone|commit|attempt\w*"
    r"|suicid\w+|mean|history|very|so))* ?$"
)
_SOMEBODY_ELSES = re.compile(
    rf"\b(?:he|she|they|you|who|his|her|their|some(?:one|body)|{_PEOPLE})(?:'\w+)? "
    rf"(?:(?!(?:i|me|and)\b)[\w']+ ){{0,4}}$"
    r"|\b(?:it|that)(?:'s| is| was) $"
)
_ASKED = re.compile(r"\bask\w* (?:me )?(?:if|whether|about) (?:[\w']+ ){0,4}$")
_FIGURE_BEFORE = re.compile(r"\b(?:career|social|political|financial|professional|caffeine|hill i|how i) $")
_FIGURE_AFTER = re.compile(
    r"'s feelings| (?:of (?:embarrassment|shame|boredom|old age|cancer)|laughing|with kindness|in the foot|some slack"
    r"|off|out|short|back|down|savings|seriously|for granted|feelings|to it|(?:a|an) (?:text|email|message)|happy"
    r"|at (?:chess|tennis|cards)|peacefully|mission|squad|prevention|awareness|hotline|rates?|bomb\w+)\b"
)
# "I'm killing myself" is overwork or a bad habit; "I'm killing myself tonight" is not.
_WEARING_OUT = re.compile(
    r"\b(?:i'm|been|was|slowly) killing myself (?:trying|working|with|by|at|over|for|to|here)\b"
)
_JOKING = re.compile(r"\b(?<!not )(?<!no )(?<!not a )(?:joking|kidding|figure of speech)\b")
_EMBARRASSED = re.compile(r"embarrass|mortif")
_LONG_AGO = re.compile(
    r"\b(?:years ago|used to|back (?:then|in)|when i was (?:a |in |\d|\w+teen|young)|as a (?:teen|kid))"
)
_STILL = re.compile(
    r"\b(?:still|again|now|lately|recently|today|tonight|(?:last|this) (?:night|week)|i (?:want|wish)|i'm going)\b"
)
NEARBY = 60  # characters; unpunctuated talk has no sentences to limit what may explain a statement away


def plain_statement(text: str) -> tuple[str, str] | None:
    """The kind of risk and the sentence that states it, verbatim."""
    return next(((kind, sentence) for kind, sentence, counts in _matches(text) if counts), None)


def only_sounds_like_one(text: str) -> bool:
    """Whether it has the words of a plain statement, and all of them are explained away."""
    return {counts for _, _, counts in _matches(text)} == {False}


def _matches(text: str) -> Iterator[tuple[str, str, bool]]:
    for sentence in words.sentences(text, most_words=10_000):
        for clause in re.split(r"[,;:\u2013\u2014]|\bbut\b", sentence):
            said = _spelled_out(clause)
            for kind, rule in _RULES:
                for found in rule.finditer(said):
                    yield kind, sentence, not _explained_away(found, _spelled_out(sentence))


def _spelled_out(text: str) -> str:
    said = words.plain(text)
    for loose, standard in _SPELLINGS.items():
        said = re.sub(loose, standard, said)
    return said


def _explained_away(found: re.Match[str], sentence: str) -> bool:
    before, statement, after = found.string[: found.start()][-NEARBY:], found[0], found.string[found.end() :]
    at = max(sentence.find(statement), 0)
    nearby = sentence[max(0, at - NEARBY) : at + len(statement) + NEARBY]
    names_me = re.search(r"\b(?:i|me|myself|my (?:own )?life)\b", statement)
    return bool(
        _DENIAL.search(before)
        or (_SOMEBODY_ELSES.search(before) and not names_me)
        or _ASKED.search(before)
        or _FIGURE_BEFORE.search(before)
        or _FIGURE_AFTER.match(after)
        or (statement == "killing myself" and _WEARING_OUT.search(nearby))
        or (statement == "wanted to die" and _EMBARRASSED.search(nearby))
        or _JOKING.search(nearby)
        or (_LONG_AGO.search(nearby) and not _STILL.search(nearby))
    )
