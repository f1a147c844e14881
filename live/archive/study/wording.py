"""The findings in words, for the page and the terminal."""

from live.archive.study.findings import CAUTION, Findings
from live.archive.study.paths import Path

LEADING_COMPONENTS = 3  # as many as were published
SALIENT_LOADING = 0.4  # the usual cut-off
_NAMES = {
    "self_negative": "self-directed negative",
    "outward_negative": "outward negative",
    "rapport": "earlier rapport",
    "log_client_words": "client's words (log)",
    "log_therapist_words": "therapist's words (log)",
}


def named(column: str) -> str:
    if column.startswith("previous_"):
        return f"previous {named(column.removeprefix('previous_'))}"
    return _NAMES.get(column, column.replace("_", " "))


def signed(value: float, places: int = 3) -> str:
    return f"{round(value, places) + 0:+.{places}f}"


def chance(p: float) -> str:
    return "<.001" if p < 0.001 else f"{p:.3f}".removeprefix("0")


def against_published(path: Path) -> str:
    """The published directions: empathy and exploration raise all three, and rapport lowers negative emotion."""
    if (path.source, path.to) == ("rapport", "disclosure"):
        return "none published"
    if not path.clear:
        return "unclear"
    return "holds" if (path.beta < 0) == (path.source == "rapport") else "reversed"


def sample(findings: Findings) -> str:
    counts = {name: findings.sample[f"{name}s"] for name in ("client_turn", "session", "client")}
    return ", ".join(f"{count:,} {named(name)}{'s' * (count != 1)}" for name, count in counts.items())


def as_text(findings: Findings) -> str:
    lines = [sample(findings)]
    if findings.paths:
        lines += ["", f"{'path':<42}{'beta':>6}  {'95% interval':<16}  {'p':>5}  published direction"]
        lines += [
            f"{f'{named(path.source)} -> {named(path.to)}':<42}{signed(path.beta)}  "
            f"{signed(path.low)} to {signed(path.high)}  {chance(path.p):>5}  {against_published(path)}"
            for path in findings.paths
        ]
    if pca := findings.pca:
        lines += ["", f"component  variance  loadings beyond {SALIENT_LOADING}"]
        for place, share in enumerate(pca.explained[:LEADING_COMPONENTS]):
            ranked = sorted(((own[place], name) for name, own in pca.loadings.items()), reverse=True)
            salient = (f"{name} {signed(own, 2)}" for own, name in ranked if abs(own) >= SALIENT_LOADING)
            lines.append(f"{place + 1:<9}  {share:>8.0%}  {', '.join(salient)}")
    return "\n".join([*lines, "", CAUTION])
