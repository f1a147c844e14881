"""The path model. No outcome feeds another, so it is one least-squares equation for each outcome."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from live.archive.study.sessions import Column
from live.archive.study.table import EMOTIONAL, OUTCOMES, PREVIOUS, Table

CAUSES = ("empathy", "exploration", "rapport")
LENGTHS = ("client_words", "therapist_words")
FEWEST_EXCHANGES = 30  # three for each coefficient
FEWEST_CLIENTS = 3  # leaving one out must leave some to compare
MANY_CLIENTS = 20  # with fewer, the intervals' multiplier is over 2.1 and grows fast
EXACT = 1e-9  # a share of variance that is only rounding error


class Unfit(Exception):
    """Its message says why, to follow "No path model:"."""


class Path(msgspec.Struct, frozen=True, rename={"source": "from"}):
    source: str
    to: str
    beta: float  # in standard deviations of each end
    low: float
    high: float
    p: float
    se: float
    b: float  # in the scores' own units

    @property
    def clear(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True)
class PathModel:
    exchanges: int
    clients: int
    paths: list[Path]
    controls: list[Path]
    r_squared: dict[str, float]


def fit_paths(table: Table, notes: list[str]) -> PathModel:
    client, columns = _exchanges(table, notes)
    clients = len(np.unique(client))
    if len(client) < FEWEST_EXCHANGES:
        raise Unfit(
            f"it needs {FEWEST_EXCHANGES} scored exchanges (client, therapist, client), and there are {len(client)}"
        )
    if clients < FEWEST_CLIENTS:
        raise Unfit(f"its intervals compare clients, so it needs {FEWEST_CLIENTS}, and there are {clients}")
    rapport, returning = _rapport(columns.pop("rapport"), client, notes)
    columns = _varying(columns | rapport, notes)
    outcomes = {name: columns.pop(name) for name in OUTCOMES if name in columns}
    if not outcomes or not columns.keys() & set(CAUSES):
        raise Unfit(f"none of {', '.join(CAUSES if outcomes else OUTCOMES)} varies")
    columns = _independent(columns, notes)
    if clients < MANY_CLIENTS:
        notes.append(f"With only {clients} clients the intervals are wide, and only a large effect can show.")

    freedom = [(returning if name in rapport else clients) - 1 for name in columns]
    fitted = list(_equations(outcomes, columns, client, freedom))
    found = [path for _, paths in fitted for path in paths]
    return PathModel(
        len(client),
        clients,
        [path for cause in CAUSES for path in found if path.source == cause],
        [path for path in found if path.source not in CAUSES],
        {name: share for name, (share, _) in zip(outcomes, fitted, strict=True)},
    )


def _exchanges(table: Table, notes: list[str]) -> tuple[NDArray[np.intp], dict[str, Column]]:
    """The rows that have every value that any row has, but for rapport."""
    names = (*OUTCOMES, "empathy", "exploration", *PREVIOUS)
    columns = {name: table.columns[name] for name in names if table.emotions or name not in EMOTIONAL}
    columns |= {f"log_{name}": np.log1p(table.columns[name]) for name in LENGTHS}
    whole = np.isfinite(columns["previous_disclosure"])
    if unscored := [name for name, values in columns.items() if whole.any() and np.isnan(values).all()]:
        notes.append(f"Left out of the path model, as no turn has them: {', '.join(unscored)}.")
    columns = {name: values for name, values in columns.items() if name not in unscored}
    complete = np.isfinite(list(columns.values())).all(axis=0)
    if lacking := int((whole & ~complete).sum()):
        notes.append(f"Exchanges that lack a score are left out of the path model: {lacking:,}.")
    columns["rapport"] = table.columns["rapport"]
    return table.client[complete], {name: values[complete] for name, values in columns.items()}


def _rapport(rapport: Column, client: NDArray[np.intp], notes: list[str]) -> tuple[dict[str, Column], int]:
    """Its columns, and how many clients have any. A first session has none, and stays in with a level of its own."""
    known = np.isfinite(rapport)
    returning = len(np.unique(client[known]))
    if returning < FEWEST_CLIENTS:
        notes.append(
            f"Rapport is left out: it needs {FEWEST_CLIENTS} clients with earlier sessions, and has {returning}. "
            "A session's own rating cannot stand in, as it is made from the very turns being explained."
        )
        return {}, 0
    return {"rapport": np.where(known, rapport, np.nan), "first_session": (~known).astype(float)}, returning


def _varying(columns: dict[str, Column], notes: list[str]) -> dict[str, Column]:
    constant = [name for name, values in columns.items() if np.nanstd(values) < EXACT]
    if constant:
        notes.append(f"Left out of the path model, as they never vary: {', '.join(constant)}.")
    return {name: values for name, values in columns.items() if name not in constant}


def _standard(values: Column) -> Column:
    return np.asarray(np.nan_to_num((values - np.nanmean(values)) / np.nanstd(values)))


def _independent(columns: dict[str, Column], notes: list[str]) -> dict[str, Column]:
    """A control that the others fix changes no path, and is dropped. A cause that they fix has no estimate."""
    names = sorted(columns, key=lambda name: name in CAUSES)
    correlations = np.atleast_2d(np.corrcoef([_standard(columns[name]) for name in names]))
    kept: list[int] = []
    for place, name in enumerate(names):
        if np.linalg.eigvalsh(correlations[np.ix_([*kept, place], [*kept, place])])[0] > EXACT:
            kept.append(place)
        elif name in CAUSES:
            nearest = names[max(kept, key=lambda other: abs(correlations[place, other]))]
            raise Unfit(
                f"{name} moves in step with other columns, chiefly {nearest}, and cannot be told from them"
            )
        else:
            notes.append(f"The control {name} is left out, as the other controls fix its value.")
    return {names[place]: columns[names[place]] for place in kept}


def _equations(
    outcomes: dict[str, Column], columns: dict[str, Column], client: NDArray[np.intp], freedom: list[int]
) -> Iterator[tuple[float, list[Path]]]:
    """Each outcome's share of variance explained, and the paths into it."""
    from scipy import stats
    from statsmodels.regression.linear_model import OLS

    design = np.column_stack([*map(_standard, columns.values()), np.ones(len(client))])
    spreads = [np.nanstd(values) for values in columns.values()]
    for outcome, values in outcomes.items():
        fit = OLS(_standard(values), design, hasconst=True).fit()
        beta, se = fit.params[:-1], _clustered_errors(design, fit.resid, client)[:-1]
        if not se.min() > EXACT:
            raise Unfit(
                f"{outcome} is predicted exactly, or alike for every client, so there is no error to measure"
            )
        margin, p = stats.t.ppf(0.975, freedom) * se, 2 * stats.t.sf(abs(beta / se), freedom)
        figures = np.column_stack([beta, beta - margin, beta + margin, p, se, beta * values.std() / spreads])
        rows = zip(columns, figures.tolist(), strict=True)
        yield float(fit.rsquared), [Path(name, outcome, *row) for name, row in rows]


def _clustered_errors(design: Column, residuals: Column, client: NDArray[np.intp]) -> Column:
    """By leaving out each client in turn (CR3): the plain sandwich is too narrow for few or unequal clients.

    These equal statsmodels' "cluster-crv3", which scans every row again for each client, and gives up on a
    column that only one client moves.
    """
    order = np.argsort(client, kind="stable")
    whole, shifts = design.T @ design, []
    for rows in np.split(order, np.flatnonzero(np.diff(client[order])) + 1):
        own = design[rows]
        shifts.append(np.linalg.pinv(whole - own.T @ own, EXACT, hermitian=True) @ own.T @ residuals[rows])
    return np.asarray(np.sqrt(np.square(shifts).sum(axis=0) * (len(shifts) - 1) / len(shifts)))
