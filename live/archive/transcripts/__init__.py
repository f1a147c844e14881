"""Reads transcripts, as people and meeting software save them, into turns."""

from .reading import is_transcript, read_logs, read_transcripts
from .records import Line, Transcript, TranscriptError

__all__ = ["Line", "Transcript", "TranscriptError", "is_transcript", "read_logs", "read_transcripts"]
