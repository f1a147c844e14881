"""WebVTT: a caption for each turn."""

from html import escape

from webvtt import Caption, WebVTT

from detectors.history import History
from live.archive.export.plain import one_line
from live.archive.export.spans import ESTIMATED, are_estimated, spans


def as_captions(history: History) -> str:
    captions = []
    for turn, span in zip(history.turns, spans(history.turns), strict=True):
        speaker, text = (escape(one_line(words), quote=False) for words in (turn.speaker, turn.text))
        said = f"<v.{turn.role} {speaker}>{text}</v>"
        captions.append(Caption(_stamp(span.start), _stamp(span.end), [said], f"turn-{turn.turn}"))
    return WebVTT(captions=captions, header_comments=[ESTIMATED] * are_estimated(history.turns)).content


def _stamp(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"
