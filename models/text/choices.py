"""What a clinic may put in place of the shipped text models' parts."""

import zlib
from dataclasses import dataclass
from pathlib import Path

from detectors.inventory import OWN_STATEMENTS, Statement


@dataclass(frozen=True)
class TextChoices:
    statements: tuple[Statement, ...] = OWN_STATEMENTS
    word_vectors: Path | None = None

    def versions(self) -> dict[str, str]:
        """For a session's record: figures made with different files cannot be compared."""
        found = {"word_vectors": self.word_vectors.name} if self.word_vectors else {}
        if self.statements != OWN_STATEMENTS:
            found["inventory"] = f"{zlib.crc32(repr(self.statements).encode()):08x}"
        return found


AS_SHIPPED = TextChoices()
