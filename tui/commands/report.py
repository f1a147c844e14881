"""`rupturewatch report`"""

from argparse import ArgumentParser, Namespace

from detectors.problems import Problem
from live.archive.report.page import as_page
from tui import handing_out
from tui.terminal import tell

OTHER_FORMATS = dict.fromkeys((".pdf", ".doc", ".docx"), "a browser prints it to PDF") | dict.fromkeys(
    (".jsonl", ".csv", ".vtt", ".eaf"), "`rupturewatch export` writes that format"
)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION")
    handing_out.arguments(parser, "trainee")


def run(options: Namespace) -> None:
    if (suffix := options.output.suffix.lower()) in OTHER_FORMATS:
        raise Problem(f"a report is a web page, so end its name in .html; {OTHER_FORMATS[suffix]}")
    with handing_out.archive() as source:
        copy = handing_out.copy_of(source, options.session, options.reader, "trainee")
        page = as_page(copy.events, copy.reader == "trainee")
        handing_out.write(source, options.output, page, f"a report for the {copy.reader}", [options.session])
    tell(copy.caution)
