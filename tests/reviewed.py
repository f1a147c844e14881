"""A stored session that a supervisor and a trainee have been through, with awkward text in every field."""

import fakes

from detectors.events import Particulars
from detectors.events.remarks import Corrected, Cue, Disagreed, Missed, Note, Reflection, Starred, Verdict
from live.archive.store import opened
from live.pipeline.kit import Kit
from live.pipeline.session import Checkpoint, Pipeline
from live.protocol import Line, Stream

SCRIPT = "<script>document.title = 'run'</script>"
AWKWARD = f'=SUM(A1) --> [bold]café[/], "so" & {SCRIPT}'
SAID = [
    "How was your week?",
    AWKWARD,
    "You are furious.",
    "You never listen.",
    "I got that wrong.",
    "Thanks, it was hard.",
    "Try a bath.",
    "I have given the dog away.",
    "Tell me more?",
    "It was a long weak.",
]
CORRECTED = [*SAID[:-1], "It was a long week."]
WHOSE = Particulars("Dana", "C-17", "Ana", ("research",))


def store_session(home, id="s1", said=SAID, whose=WHOSE, timed=True, kit: Kit | None = None, ended=True):
    request = Stream(id, "Room <b>1", True, 0, {"Dana": "therapist"}, ("Dana", "Sam <O>"), whose)
    pipeline = Pipeline(kit or fakes.kit(), Checkpoint.opening(request))
    events = list(pipeline.start())
    for n, text in enumerate(said):
        times = (2 + n * 10.5, 9.25 + n * 10.5) if timed else ()
        events += pipeline.read(Line(n, request.speakers[n % 2], text, *times))
    with opened(home, create=True) as store:
        store.append(id, [*events, *(pipeline.finish() if ended else ())])
    return pipeline


def remark(home, *remarks, id="s1"):
    with opened(home) as store:
        for one in remarks:
            store.remark(id, one, "Ana")


def alert_ids(home, id="s1"):
    with opened(home) as store:
        return {flag.kind: flag.id for flag in store.history(id).flags.values()}


def store_reviewed(home):
    pipeline, ids = store_session(home), alert_ids(home)
    with opened(home) as store:
        store.append(
            "s1", [Corrected(9, CORRECTED[9], SAID[9]), *pipeline.detectors.correct(9, CORRECTED[9])]
        )
    remark(
        home,
        Verdict(ids["rupture"], "confirmed"),
        Verdict(ids["interpolation"], "dismissed"),
        Missed(9, "avoid"),
        Note(3, f"@shared thought {SCRIPT}", shared=True),
        Note(3, "private worry", shared=False),
        Note(None, "private overview", shared=False),
        Cue("private cue"),
        Reflection(4, "-I rushed\x1b[2J\u202e\x07"),
        Disagreed(ids["rupture"], "+it was a joke"),
        Starred(4, True),
    )
