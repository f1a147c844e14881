"""The pairing codes that are waiting to be used. The exchange needs each in the clear, so the file is private."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from filelock import FileLock

from detectors.problems import Problem
from live.client.pairing import CODE_DIGITS, NUMBER_DIGITS
from live.home import Home
from live.settings import write_privately

CODE_MINUTES = 60  # to walk round a clinic's rooms
GUESSES = 3  # at six secret digits, so three chances in a million


class Code(msgspec.Struct):
    digits: str
    person: str
    expires: float
    token_days: float | None = None
    guesses_left: int = GUESSES

    def __str__(self) -> str:
        return "-".join(self.digits[at : at + 3] for at in range(0, CODE_DIGITS, 3))


class Codes:
    """Safe to share between threads, and between processes."""

    def __init__(self, home: Home) -> None:
        self._file = home.folder / "codes.json"

    def new(self, person: str, token_days: float | None = None) -> Code:
        """It replaces any that they had."""
        with self._changing() as codes:
            codes[:] = [code for code in codes if code.person != person]
            numbers = {f"{number:0{NUMBER_DIGITS}}" for number in range(10**NUMBER_DIGITS)}
            if not (free := numbers - {code.digits[:NUMBER_DIGITS] for code in codes}):
                raise Problem(f"{len(codes)} codes are waiting; use some, or let them expire")
            digits = secrets.choice(list(free)) + secret_digits()
            codes.append(Code(digits, person, time.time() + 60 * CODE_MINUTES, token_days))
            return codes[-1]

    def waiting(self, person: str) -> Code | None:
        return next((code for code in self._read() if code.person == person and code.guesses_left), None)

    def cancel(self, person: str) -> None:
        with self._changing() as codes:
            codes[:] = [code for code in codes if code.person != person]

    def guess(self, number: str) -> Code | None:
        """A guess is counted before it is made, so that neither hanging up nor making many at once gains one."""
        with self._changing() as codes:
            for code in codes:
                if code.digits.startswith(number) and code.guesses_left:
                    code.guesses_left -= 1
                    return code
        return None

    def use(self, code: Code) -> bool:
        """False if it has expired, or been used or cancelled, since the guess."""
        with self._changing() as codes:
            before = len(codes)
            codes[:] = [other for other in codes if other.digits != code.digits]
            return len(codes) < before

    def _read(self) -> list[Code]:
        try:
            codes = msgspec.json.decode(self._file.read_bytes(), type=list[Code])
        except (FileNotFoundError, msgspec.DecodeError):  # a lost code is soon made again
            return []
        return [code for code in codes if code.expires > time.time()]

    @contextmanager
    def _changing(self) -> Iterator[list[Code]]:
        with FileLock(self._file.with_suffix(".lock"), mode=0o600):
            yield (codes := self._read())
            if codes:
                write_privately(self._file, msgspec.json.encode(codes).decode())
            else:
                self._file.unlink(missing_ok=True)


def secret_digits() -> str:
    return "".join(secrets.choice("0123456789") for _ in range(CODE_DIGITS - NUMBER_DIGITS))
