"""Runs a Working Alliance Transformer: the shipped one, or one that `rupturewatch learn` wrote."""

from pathlib import Path

import numpy as np

from detectors.inventory import Vector
from detectors.needs import SPAN_TURNS, Embedded
from models.runtime import ModelError, onnx_session

STRETCH_TURNS = 256  # read at once: attention's memory is quadratic


class OnnxSequenceModel:
    def __init__(self, path: Path) -> None:
        self._network = onnx_session(path)
        self.names: list[str] = self._network.get_modelmeta().custom_metadata_map["estimates"].split("\n")

    @classmethod
    def of_user(cls, path: Path) -> "OnnxSequenceModel":
        path.stat()  # so that a wrong path is reported as such
        try:
            return cls(path)
        except Exception:  # ONNX Runtime's errors share no narrower base
            raise ModelError(f"{path}: not a model that `rupturewatch learn` wrote") from None

    def last(self, span: Embedded) -> dict[str, float]:
        return dict(zip(self.names, self._by_turn(span, 0, len(span.is_client))[-1].tolist(), strict=True))

    def whole(self, session: Embedded) -> Vector:
        starts = range(0, len(session.is_client), STRETCH_TURNS)
        return np.asarray(
            np.concatenate([self._by_turn(session, at, at + STRETCH_TURNS) for at in starts]).mean(0)
        )

    def _by_turn(self, session: Embedded, start: int, end: int) -> Vector:
        lead_in = min(start, SPAN_TURNS - 1)
        inputs = {name: part[None, start - lead_in : end] for name, part in session._asdict().items()}
        return np.asarray(self._network.run(None, inputs)[0][0, lead_in:])
