"""A language model behind an OpenAI-compatible endpoint: the client, the prompts, and a scorer."""
