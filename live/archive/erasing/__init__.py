"""How sessions leave the archive: deleted, expired or forgotten."""
