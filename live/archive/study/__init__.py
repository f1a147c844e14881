"""What moves disclosure and emotion, over many sessions: sources → sessions → table → findings → page."""
