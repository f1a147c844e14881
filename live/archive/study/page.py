"""The findings as one HTML page, with no script and nothing to fetch."""

from itertools import accumulate

from jinja2 import Environment, PackageLoader, StrictUndefined

from live.archive.study import wording
from live.archive.study.findings import CAUTION, Findings
from live.archive.study.table import NEGATIVE


def as_page(findings: Findings) -> str:
    templates = Environment(
        loader=PackageLoader("live.archive.study", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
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
