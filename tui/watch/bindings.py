"""Every key and every sign. The key bar and `?` come from here."""

from textual.binding import Binding


def _key(key: str, action: str, name: str, meaning: str, shown_as: str | None = None) -> Binding:
    return Binding(key, action, name, tooltip=meaning, key_display=shown_as)


KEYS = {
    "Rooms": [
        _key("a", "attend", "Alert", "go to what most needs you, in any room; again for the next"),
        _key("tab", "next_room(1)", "Room", "the next room", "Tab"),
        _key("shift+tab", "next_room(-1)", "", "the room before", "Shift+Tab"),
        _key("o", "rooms", "Rooms", "hide or show the list of rooms"),
        _key("z", "snooze", "Snooze", "snooze this room for ten minutes, or wake it; risk still rings"),
        _key("p", "pause", "Pause", "pause or resume this room; paused, nothing is heard or stored"),
        _key("x", "swap", "Swap", "swap therapist and client, and score the session again"),
        _key("e", "reassign", "", "change the trainee, the client's code or the supervisor"),
        _key("h", "listen(False)", "Listen", "hear the room live, where consent covers it; again to stop"),
        _key("r", "listen(True)", "Replay", "replay its last minute"),
    ],
    "Alerts": [
        _key("left", "next_alert(-1)", "", "the alert or note before, in this room"),
        _key("right", "next_alert(1)", "", "the one after"),
        _key("enter", "open", "", "show this one's evidence in the transcript", "Enter"),
        _key("space", "more", "", "read on, where it does not all fit", "Space"),
        _key("k", "acknowledge", "", "acknowledge risk or a call, and record what you did"),
        _key("c", "judge('confirmed')", "", "confirm it"),
        _key("d", "judge('dismissed')", "", "dismiss it; the trainee will not see it"),
        _key("l", "relabel", "", "relabel it as what it really was"),
        _key("v", "release", "", "let the trainee see a risk or collusion flag in review"),
        _key("m", "missed", "Missed", "mark the turn at the cursor as a moment that was missed"),
    ],
    "Writing": [
        _key("t", "cue", "Cue", "send the trainee a short cue, typed or from a list"),
        *(
            _key(str(n), f"suggest({n})", "", f"edit suggestion {n}, and send it as a cue")
            for n in range(1, 5)
        ),
        _key("plus", "rate(True)", "", "mark a suggestion helpful"),
        _key("minus", "rate(False)", "", "mark a suggestion not helpful"),
        _key("n", "note(False)", "Note", "write a note on the turn at the cursor, for supervisors only"),
        _key("N", "note(True)", "", "write a note that the trainee will see in review"),
    ],
    "Reading": [
        _key("up", "step(-1)", "", "move the cursor back a turn"),
        _key("down", "step(1)", "", "move it on a turn"),
        _key("pageup", "page(-1)", "", "scroll back", "PgUp"),
        _key("pagedown", "page(1)", "", "scroll on", "PgDn"),
        _key("home", "go_to(0)", "", "the start of the session", "Home"),
        _key("end", "follow", "", "follow the talk, and the latest alert", "End"),
        _key("slash", "search", "Search", "search this room's transcript"),
        _key("f", "find(-1)", "", "find the match before"),
        _key("F", "find(1)", "", "find the match after"),
        _key("g", "plots", "Plots", "show or hide the plots"),
        _key("escape", "leave", "", "stop any sound, show the rooms, and follow the talk", "Esc"),
        _key("T", "theme", "", "light or dark theme"),
        _key("question_mark", "keys", "Keys", "this page"),
        _key("q", "quit", "Quit", "quit; sessions carry on without you"),
    ],
}
BY_KEY = {binding.key: binding for section in KEYS.values() for binding in section}
ALWAYS_SHOWN = "question_mark", "q"
# The most wanted first, as a narrow screen has room for few.
SHOWN = [BY_KEY[key] for key in ("a", "tab", *"otnhgrm", "slash", *"pzx", *ALWAYS_SHOWN)]

SIGNS = {
    "NOT MONITORED": "the room's quiet says nothing, for the reason given",
    "speaker uncertain": "who is the therapist is still a guess (roles end in ?), so only risk alerts",
    "▂▄▆ lag 3 s": "the microphone's level, and how far behind the room the words are",
    "1 open": "a rupture that has not been mended; ━ on the timeline is an episode",
    "▃▅▅▂": "the client's last turns: high when joining in, low when pulling away",
    "▶ ▌": "the cursor, and the turns that the alert quotes",
    "✓ ✗": "confirmed, and dismissed",
    "saving…": "your verdict is on its way to the service; you are told if it fails",
    "+ ✎ »": "a missed moment; a note, relabelling or correction; a cue",
    "! ♪ ★": "a notice; sound is playing; the suggestion picked for this moment",
    "Alliance": "the session so far, from 1 to 7, as a model guesses it; trainees never see it",
    "Gap": "above the dots, the therapist's words show more alliance than the client's",
    "Coordination": "higher as each takes up the other's words (nCLiD, so the figure falls); weak",
    "T's share": "the therapist's share of the recent words",
    "Emotion": "from the client's words, 0 to 2. Inward is sadness, fear and anxiety; outward is anger, "
    "contempt and disgust. Distress is not a rupture",
}
