"""`rupturewatch report`"""

from argparse import ArgumentParser, Namespace

from live.archive.report.page import as_page
from tui import handing_out
from tui.terminal import tell


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION")
    handing_out.arguments(parser, "trainee")


def run(options: Namespace) -> None:
    with handing_out.archive() as source:
        copy = handing_out.copy_of(source, options.session, options.reader, "trainee")
        page = as_page(copy.events, copy.reader == "trainee")
        handing_out.write(source, options.output, page, f"a report for the {copy.reader}", [options.session])
    tell(copy.caution)
