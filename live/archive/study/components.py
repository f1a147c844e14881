"""Principal components of the eight emotions, from their correlations."""

import msgspec
import numpy as np

from detectors.labels import EMOTIONS
from live.archive.study.table import Table

FEWEST_TURNS = 2 * len(EMOTIONS)  # with fewer turns than emotions the answer is fixed by arithmetic alone
STEADY_TURNS = 10 * len(EMOTIONS)  # the usual rule of ten cases to a variable


class Components(msgspec.Struct, frozen=True):
    turns: int
    emotions: tuple[str, ...]
    explained: list[float]  # each component's share of the variance, largest first
    eigenvalues: list[float]
    loadings: dict[str, list[float]]  # an emotion's correlation with each component
    correlations: dict[str, list[float | None]]  # None for an emotion that never varies


def principal_components(table: Table, notes: list[str]) -> Components | None:
    scores = np.column_stack([table.columns[name] for name in EMOTIONS])
    scores = scores[np.isfinite(scores).all(axis=1)]
    if len(scores) < FEWEST_TURNS:
        notes.append(
            f"No principal components: they need {FEWEST_TURNS} client turns with emotion scores, "
            f"and there are {len(scores)}."
        )
        return None
    varies = np.ptp(scores, axis=0) > 0
    if not varies.any():
        notes.append("No principal components: no emotion's score ever varies.")
        return None
    if constant := [name for name, own in zip(EMOTIONS, varies, strict=True) if not own]:
        notes.append(f"These emotions never vary, so they load on no component: {', '.join(constant)}.")
    if len(scores) < STEADY_TURNS:
        notes.append(f"The components rest on only {len(scores)} turns, and will change with more.")

    both = np.outer(varies, varies)
    correlations = np.zeros(both.shape)
    correlations[both] = np.ravel(np.corrcoef(scores[:, varies], rowvar=False))
    rising, vectors = np.linalg.eigh(correlations)
    eigenvalues = rising[::-1].clip(0)
    loadings = vectors[:, ::-1] * np.sqrt(eigenvalues)
    # A component's sign is arbitrary, so its largest loading is made positive.
    loadings *= np.where(loadings.max(axis=0) >= -loadings.min(axis=0), 1, -1)
    return Components(
        len(scores),
        EMOTIONS,
        (eigenvalues / eigenvalues.sum()).tolist(),
        eigenvalues.tolist(),
        dict(zip(EMOTIONS, loadings.tolist(), strict=True)),
        dict(zip(EMOTIONS, np.where(both, correlations, np.array(None)).tolist(), strict=True)),
    )
