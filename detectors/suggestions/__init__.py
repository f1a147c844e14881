"""What to say next: the moment, four proposers, the checks and the judge. See docs/suggestions.md."""
