"""Reads a clinic's own inventory. docs/alliance.md gives the format."""

from pathlib import Path

from detectors import labels
from detectors.inventory import Statement
from detectors.problems import Problem
from detectors.words import words
from live.archive.sheets import read_sheet

MOST_STATEMENTS = 500
_SIGNS = dict.fromkeys(("+", "1", "+1", "positive"), 1) | dict.fromkeys(("-", "-1", "negative"), -1)
_ROLES = {"": "", "both": "", "client": "client", "therapist": "therapist"}


def read_inventory(path: Path) -> list[Statement]:
    statements = [_statement(*row) for row in read_sheet(path, ("scale", "sign", "statement"))]
    if len(statements) > MOST_STATEMENTS:
        raise Problem(f"{path}: an inventory may have at most {MOST_STATEMENTS} statements")
    for role in ("client", "therapist"):
        for scale in labels.ALLIANCE:
            if not any(one.scale == scale and one.role in ("", role) for one in statements):
                raise Problem(f"{path}: no statement on the {scale} scale applies to the {role}")
    return statements


def _statement(where: str, cells: dict[str, str]) -> Statement:
    scale, sign, role = (cells.get(name, "").lower() for name in ("scale", "sign", "role"))
    sign = sign.replace("\N{MINUS SIGN}", "-").removesuffix(".0")
    if scale not in labels.ALLIANCE:
        raise Problem(f"{where}: the scale must be task, bond or goal")
    if sign not in _SIGNS:
        raise Problem(f"{where}: the sign must be + or -")
    if role not in _ROLES:
        raise Problem(f"{where}: the role must be client, therapist or empty")
    if not words(cells["statement"]):
        raise Problem(f"{where}: the statement has no words")
    return Statement(scale, _SIGNS[sign], " ".join(cells["statement"].split()), _ROLES[role])
