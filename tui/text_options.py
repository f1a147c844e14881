"""The options that give the text models a clinic's own files."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from detectors.inventory import OWN_STATEMENTS
from live.archive.inventories import read_inventory
from live.home import Home
from models.text.choices import TextChoices


def inventory(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--inventory",
        type=Path,
        metavar="FILE",
        help="your own alliance statements: a CSV file with the columns scale, sign and statement",
    )


def arguments(parser: ArgumentParser) -> None:
    inventory(parser)
    parser.add_argument(
        "--word-vectors",
        type=Path,
        metavar="FILE",
        default=Home.of_user().settings.word_vectors or None,
        help="a word2vec, GloVe or fastText file, for coordination",
    )


def chosen(options: Namespace) -> TextChoices:
    own = options.inventory or Home.of_user().settings.inventory
    statements = tuple(read_inventory(Path(own))) if own else OWN_STATEMENTS
    return TextChoices(statements, getattr(options, "word_vectors", None))
