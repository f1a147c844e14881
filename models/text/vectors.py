"""Word vectors: Word Mover's Distance, and a rough sense of what is English."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detectors.words import words
from models.text.movers import WordMovers
from models.text.vector_files import read_vectors, unit_vectors

TO_TELL_WORDS, TO_TELL_LETTERS, ENGLISH_SHARE = 5, 3, 0.45


class WordVectors:
    def __init__(self, path: Path, for_distance: Path | None = None) -> None:
        """A clinic's own vectors change the distance alone: all else was fitted to the shipped ones."""
        with np.load(path) as saved:
            vocabulary = saved["words"].tobytes().decode().split()
            self.vectors = unit_vectors(vocabulary, saved["vectors"].astype(np.float32))
            self._everyday = frozenset(vocabulary[: int(saved["everyday"])])
        self._movers = WordMovers(read_vectors(for_distance) if for_distance else self.vectors)

    def distance(self, first: str, second: str) -> float | None:
        return self._movers(first, second)

    def embed(self, text: str) -> NDArray[np.float32]:
        known = self.vectors.key_to_index
        rows = np.array([known[word] for word in words(text) if word in known], int)
        # The vocabulary is in order of frequency, and the commonest words say the least.
        total = (rows / (rows + 200.0)) @ self.vectors.vectors[rows]
        return np.asarray(total / max(np.linalg.norm(total), 1e-9), np.float32)

    def is_english(self, text: str) -> bool | None:
        letters = [letter for letter in text if letter.isalpha()]
        if (
            len(letters) >= TO_TELL_LETTERS
            and sum(letter > "\u024f" for letter in letters) > len(letters) / 2
        ):
            return False  # not the Latin alphabet
        said = [word for word in words(text) if not word.isdigit()]
        everyday = sum(word in self._everyday for word in said)
        if len(said) < TO_TELL_WORDS:
            return True if everyday == len(said) > 1 else None
        return everyday / len(said) >= ENGLISH_SHARE
