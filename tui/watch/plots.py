"""The four plots of a room."""

from collections.abc import Iterator

from detectors import labels
from tui.watch.board import Board
from tui.widgets import palette
from tui.widgets.lines import Group
from tui.widgets.plot import Lane, Plot

THERAPIST, CLIENT = palette.ROLES["therapist"], palette.ROLES["client"]
VIOLET = palette.mark_of("interpolation")[1]
SCALES = dict(zip(labels.RATINGS, (CLIENT, THERAPIST, VIOLET, palette.CAUTION), strict=True))
# Nine in ten real turns lie well within these.
GAP = 0.1  # in cosines
FAR, NEAR = 0.37, 0.26  # nCLiD over a window

EMOTION = "Client's emotion, in words"

# By title, then by the measure's name. Each lane's points are filled in as it is shown.
LANES = {
    "Alliance so far, 1 to 7": {name: Lane(name, [], 1, 7, colour) for name, colour in SCALES.items()},
    "Gap: therapist less client": {
        f"{name}_gap": Lane(name, [], -GAP, GAP, SCALES[name], "{:+.2f}") for name in labels.ALLIANCE
    },
    "Coordination and talk": {
        "therapist_follows": Lane("T follows", [], FAR, NEAR, THERAPIST, "{:.2f}"),
        "client_follows": Lane("C follows", [], FAR, NEAR, CLIENT, "{:.2f}"),
        "share": Lane("T's share", [], 0, 1, VIOLET, "{:.0%}"),
    },
    EMOTION: {
        "self_negative": Lane("inward", [], 0, 1, THERAPIST),
        "outward_negative": Lane("outward", [], 0, 1, palette.CAUTION),
        "enjoyment": Lane("enjoyment", [], 0, 1, CLIENT),
        "disclosure": Lane("discloses", [], 0, 2, VIOLET),
    },
}


class Plots(Group):
    _shown: object = None

    def compose(self) -> Iterator[Plot]:
        return map(Plot, LANES)

    def show(self, board: Board) -> None:
        if board.moment != self._shown:
            self._shown, room = board.moment, board.room
            series = room.measures.of(room.history) if room else {}
            for plot, lanes in zip(self.query(Plot), LANES.values(), strict=True):
                filled = [lane._replace(points=series.get(name, [])) for name, lane in lanes.items()]
                plot.show(filled, len(room.talk) if room else 0)
            # Disclosure is read from the same turns, and cannot be switched off.
            off = series.get("disclosure") and not series.get("enjoyment")
            self.query(Plot).last().caption(EMOTION, "emotion scoring off" if off else "")
