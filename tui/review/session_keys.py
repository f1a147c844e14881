"""The keys of a session's screen, and what each needs in order to be offered."""

from dataclasses import replace

from textual.binding import Binding, BindingType

from tui.review.page import AGAIN, APP_KEYS, ENDS, LEAFING, PAGE_KEYS
from tui.review.reviewer import Reviewer


def _remark(key: str, name: str, tooltip: str, footer: str = "") -> Binding:
    return Binding(key, f"remark('{name}')", footer, show=bool(footer), tooltip=tooltip)


TO_TRANSCRIPT = Binding(
    "w", "transcript", "Transcript", tooltip="Go between the moments and the whole transcript"
)
TO_MOMENTS = replace(TO_TRANSCRIPT, description="Moments")
MOVING = [
    Binding("enter", "menu", "Actions", key_display="Enter", tooltip="List what you can do here"),
    TO_TRANSCRIPT,
    *LEAFING,
    *ENDS,
]
ANYBODY = [
    _remark("s", "star", "Star the moment for supervision, or take the star off", "Star"),
    Binding("p", "practise", "Practise", tooltip="Try another reply, and see how it reads"),
    Binding(
        "space", "play", "Play", key_display="Space", tooltip="Play the moment, where audio was kept; or stop"
    ),
    _remark("e", "correct", "Correct a misheard line"),
    Binding("k", "compare", "Compare", tooltip="Compare the trainee's marks with the flags"),
    Binding("P", "present", show=False, tooltip="Present the starred moments to a group"),
    AGAIN,
]
TRAINEE = [
    _remark("m", "mark", "Mark what you noticed, or take the mark back", "Mark"),
    _remark("r", "reflect", "Write a reflection", "Reflect"),
    _remark("d", "disagree", "Disagree with the flag"),
]
SUPERVISOR = [
    _remark("c", "confirm", "Confirm the flag", "Confirm"),
    _remark("d", "dismiss", "Dismiss the flag, which hides it from the trainee", "Dismiss"),
    _remark("l", "relabel", "Relabel the flag"),
    _remark("v", "release", "Release a risk or collusion flag to the trainee"),
    _remark("m", "missed", "Mark a moment that the machine missed"),
    _remark("n", "note", "Write a private note, for supervisors only"),
    _remark("N", "shared_note", "Write a note that the trainee will see"),
    _remark("x", "swap", "Swap the therapist and the client"),
    _remark("A", "reassign", "Change the trainee, client's code or supervisor"),
]
BINDINGS = [*MOVING, *TRAINEE, *SUPERVISOR, *ANYBODY]
OWN_KEYS = {binding.key for binding in BINDINGS}

# By action. `Session` says when each need is met.
NEEDS = {
    "menu": (),
    "step": (),
    "end": (),
    "leaf": (),
    "transcript": ("flags",),
    "star": ("moment",),
    "practise": ("flags", "moment"),
    "play": ("moment", "sound"),
    "correct": ("moment",),
    "compare": ("marks",),
    "present": ("flags",),
    "mark": ("trainee", "moment"),
    "reflect": ("trainee",),
    "disagree": ("trainee", "flag"),
    "confirm": ("supervisor", "flag"),
    "dismiss": ("supervisor", "flag"),
    "relabel": ("supervisor", "flag"),
    "release": ("supervisor", "unreleased"),
    "missed": ("supervisor", "moment"),
    "note": ("supervisor",),
    "shared_note": ("supervisor",),
    "swap": ("supervisor",),
    "reassign": ("supervisor",),
}
# By need. Another role's key gets no answer, as the same key may be one's own for something else.
WHY_NOT = {
    "flags": "That would show the flags. Press k first, to compare them with your marks.",
    "moment": "Go to a moment with ↓, or to any turn with w.",
    "flag": "There is no flag here.",
    "unreleased": "Nothing here is waiting for release.",
    "marks": "The trainee has marked nothing in this session.",
    "sound": "No audio was kept of this.",
}


def explained(reviewer: Reviewer) -> dict[str, list[BindingType]]:
    arrows = Binding(
        "down", "", key_display="↑ ↓", tooltip="Go to another moment, or another turn of the transcript"
    )
    own = SUPERVISOR if reviewer.supervising else TRAINEE if reviewer.is_trainee else []
    anywhere = [one for one in APP_KEYS if reviewer.may_supervise or one.action != "view"]
    return {
        "Moving about": [arrows, *MOVING],
        "On a moment": [*own, *ANYBODY],
        "Anywhere": [*PAGE_KEYS, *anywhere],
    }
