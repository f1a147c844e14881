"""Both analyses of a table, with a plain note on whatever could not be done."""

from importlib.util import find_spec

import msgspec
import numpy as np

from detectors.problems import Problem
from live.archive.study.components import Components, principal_components
from live.archive.study.paths import Path, PathModel, Unfit, fit_paths
from live.archive.study.table import Table

CAUTION = (
    "These are associations between a model's scores. They do not show cause, and no clinician has validated "
    "the scores."
)


class Findings(msgspec.Struct, frozen=True):
    """As JSON, this is the command's output."""

    sample: dict[str, int]
    scorers: list[str]
    pca: Components | None
    paths: list[Path]
    controls: list[Path]
    r_squared: dict[str, float]
    notes: list[str]


def require_statsmodels() -> None:
    if not find_spec("statsmodels"):
        raise Problem("the path model needs statsmodels; install it with: pip install 'rupturewatch[study]'")


def find(table: Table) -> Findings:
    """Raises if neither analysis can be done."""
    notes = list(table.notes)
    pca = principal_components(table, notes) if table.emotions else None
    try:
        model = fit_paths(table, notes)
    except (Unfit, np.linalg.LinAlgError) as why:
        if not pca:
            raise Problem(f"too little to study: no path model, as {why}") from None
        notes.append(f"No path model: {why}.")
        model = PathModel(0, 0, [], [], {})
    sample = {
        "clients": len(np.unique(table.client)),
        "sessions": len(np.unique(table.session)),
        "client_turns": len(table.session),
        "exchanges_fitted": model.exchanges,
        "clients_fitted": model.clients,
    }
    return Findings(sample, table.scorers, pca, model.paths, model.controls, model.r_squared, notes)
