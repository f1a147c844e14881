"""The therapy room's end of a session. The client can see its screen, so it never shows alerts or scores."""
