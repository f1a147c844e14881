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
    return _choices(own, getattr(options, "word_vectors", None))


def of_site(home: Home) -> TextChoices:
    """For a command that has no such options, and must score as the service does."""
    vectors = home.settings.word_vectors
    return _choices(home.settings.inventory, Path(vectors) if vectors else None)


def _choices(inventory: Path | str, vectors: Path | None) -> TextChoices:
    return TextChoices(tuple(read_inventory(Path(inventory))) if inventory else OWN_STATEMENTS, vectors)
