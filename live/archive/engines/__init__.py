"""The databases that can hold the archive. docs/storage.md gives the format."""
