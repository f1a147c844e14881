"""The screens for going back through finished sessions. Start at `app.py`."""
