"""Names and clients' codes as the archive looks them up: in any letter case."""

import hashlib
import unicodedata

from live.archive.database import storable


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", storable(name)).casefold().split())


def fingerprint(name: str) -> str:
    """What is kept of a code once it is erased. It confirms a guess, and spells nothing."""
    return hashlib.sha256(folded(name).encode()).hexdigest()
