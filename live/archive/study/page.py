"""The findings as one HTML page, with no script and nothing to fetch."""

from itertools import accumulate

from live.archive.study import wording
from live.archive.study.findings import CAUTION, Findings
from live.archive.study.table import NEGATIVE
from live.archive.templates import templates_of


def as_page(findings: Findings) -> str:
    templates = templates_of("live.archive.study")
    return templates.get_template("page.html").render(
        found=findings,
        say=wording,
        caution=CAUTION,
        negative=NEGATIVE,
        causes=list(dict.fromkeys(path.source for path in findings.paths)),
        outcomes=list(findings.r_squared),
        reach=max((max(-path.low, path.high) for path in findings.paths), default=1),
        cumulative=list(accumulate(findings.pca.explained)) if findings.pca else [],
    )
