"""Reports an unforeseen error by its type and place alone, since its message may quote a session."""

import logging
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tui.terminal import tell

PLACES = 4  # the innermost


def tell_crash(error: BaseException | None) -> None:
    if error is None:
        return
    if sys.flags.dev_mode:  # PYTHONDEVMODE=1
        return traceback.print_exception(error)
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    places = [
        f"{Path(*Path(frame.f_code.co_filename).parts[-2:])}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    where = f" at {' > '.join(places[-PLACES:])}" if places else ""
    tell(f"an unforeseen {type(error).__name__}{where}; its message is withheld, as it may quote a session")


class _Discreet(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            tell_crash(record.exc_info[1])
        else:  # asyncio's later lines show a task's arguments and result
            tell(record.getMessage().partition("\n")[0])


@contextmanager
def discreetly() -> Iterator[None]:
    """For the errors that nobody catches: those of threads, tasks and finalisers."""
    before = threading.excepthook, sys.unraisablehook, logging.lastResort
    threading.excepthook = lambda failure: tell_crash(failure.exc_value)
    sys.unraisablehook = lambda failure: tell_crash(failure.exc_value)
    logging.lastResort = _Discreet(logging.WARNING)
    try:
        yield
    finally:
        threading.excepthook, sys.unraisablehook, logging.lastResort = before
