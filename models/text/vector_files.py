"""Reads a clinic's own word vectors through gensim: word2vec, GloVe and fastText."""

import gzip
import re
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from models.runtime import ModelError

MOST_VECTORS = 200_000  # these files list the commonest words first
FASTTEXT_MARK = (793712314).to_bytes(4, "little")


def read_vectors(path: Path) -> KeyedVectors:
    """In lower case, as words are looked up, and of length one."""
    try:
        given = _as_given(path)
    except (ValueError, TypeError, EOFError, IndexError, AssertionError, MemoryError, gzip.BadGzipFile):
        raise ModelError(f"{path}: not a whole word2vec, GloVe or fastText file") from None
    rows: dict[str, int] = {}
    lengths = np.linalg.norm(given.vectors[:MOST_VECTORS], axis=1)
    for row, (word, length) in enumerate(zip(given.index_to_key, lengths, strict=False)):
        if word and 0 < length < np.inf:
            rows.setdefault(word.lower(), row)
    if not rows:
        raise ModelError(f"{path}: there are no word vectors in it")
    return unit_vectors(list(rows), given.vectors[list(rows.values())])


def unit_vectors(vocabulary: list[str], table: np.ndarray) -> KeyedVectors:
    vectors = KeyedVectors(table.shape[1])
    vectors.add_vectors(vocabulary, table)
    vectors.unit_normalize_all()
    return vectors


def _as_given(path: Path) -> KeyedVectors:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        first, second = file.readline(2**16), file.readline(2**16)
    name = str(path.resolve())
    if first.startswith(FASTTEXT_MARK):
        return load_facebook_vectors(name)
    has_header = re.fullmatch(rb"\d+ \d+\s*", first) is not None
    is_text = re.fullmatch(rb"\S+( [-+.\deE]+)+\s*", second) is not None
    return KeyedVectors.load_word2vec_format(
        name,
        binary=has_header and not is_text,
        no_header=not has_header,
        limit=MOST_VECTORS,
        unicode_errors="replace",
    )
