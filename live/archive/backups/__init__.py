"""The archive as one file, and back again."""
