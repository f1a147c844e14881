"""Who may connect, and their tokens. Only a token's digest is kept."""

import hashlib
import secrets
import time
import unicodedata
from collections.abc import Collection

import msgspec

from detectors.events import Particulars
from detectors.problems import Problem
from live.access import OWNER
from live.archive.database import Database
from live.limits import MOST_NAME_CHARACTERS
from live.protocol import Person, Refused

DAY = 24 * 3600  # seconds
_UNEXPIRED = "(expires IS NULL OR expires > ?)"
_SUPERVISING = ("supervisor", "administrator")
_PERSON = msgspec.json.Decoder(Person)


def digest(token: str) -> str:
    # A token is 256 random bits, so it needs neither salt nor a slow hash.
    return hashlib.sha256(token.encode()).hexdigest()


def checked_name(name: str) -> str:
    name = name.strip()
    if not name or name.lower() == OWNER.name:
        raise Problem(
            f"the name must not be empty, nor {OWNER.name}, which stands for this folder's own token"
        )
    if len(name) > MOST_NAME_CHARACTERS or any(unicodedata.category(one) in ("Cc", "Cs") for one in name):
        raise Problem(f"a name has at most {MOST_NAME_CHARACTERS} characters, and no control characters")
    return name


class Roll:
    def __init__(self, database: Database) -> None:
        self._database = database

    def everybody(self) -> list[Person]:
        return self._people("SELECT body FROM people ORDER BY name")

    def named(self, name: str) -> Person | None:
        """In any letter case."""
        return next(iter(self._people("SELECT body FROM people WHERE name = ?", name)), None)

    def bearer(self, token: str) -> Person | None:
        return self.bearers([digest(token)]).get(digest(token))

    def bearers(self, digests: Collection[str]) -> dict[str, Person]:
        """By digest, for those tokens that still hold."""
        query = (
            "SELECT digest, body FROM tokens JOIN people ON name = person"
            f" WHERE {_UNEXPIRED} AND digest IN ({', '.join('?' * len(digests))})"
        )
        rows = self._database.rows(query, time.time(), *digests) if digests else []
        return {own: _PERSON.decode(body) for own, body in rows}

    def has_token(self, name: str) -> bool:
        query = f"SELECT digest FROM tokens WHERE person = ? AND {_UNEXPIRED}"
        return bool(self._database.rows(query, name, time.time()))

    def completed(self, particulars: Particulars, was: Particulars | None = None) -> Particulars:
        """Names as the roll spells them, and the trainee's own supervisor unless another is named.

        A name that `was` there already may stay, so that somebody's leaving blocks no change of consent.
        """
        was, trainee = was or Particulars(), self.named(particulars.trainee)
        supervisor = particulars.supervisor or (trainee.supervisor if trainee else "")
        known = self.named(supervisor)
        # A mistyped supervisor would leave the room with nobody to watch it.
        is_wrong = supervisor not in ("", was.supervisor) and not (known and known.role in _SUPERVISING)
        if is_wrong and any(one.role == "supervisor" for one in self.everybody()):
            raise Refused(
                "bad_message", f"no supervisor is called {supervisor}; `rupturewatch people` lists them"
            )
        # A mistyped trainee would have no supervisor, which shows the session to all of them.
        is_new_name = particulars.trainee not in ("", was.trainee) and not trainee
        if is_new_name and not supervisor and any(one.supervisor for one in self.everybody()):
            raise Refused(
                "bad_message",
                f"no trainee is called {particulars.trainee}; check the name, or name the supervisor too",
            )
        return msgspec.structs.replace(
            particulars,
            trainee=trainee.name if trainee else particulars.trainee,
            supervisor=known.name if known else supervisor,
        )

    def save(self, person: Person) -> None:
        self._database.rows(
            "INSERT INTO people (name, body) VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET name = excluded.name, body = excluded.body",
            person.name,
            msgspec.json.encode(person).decode(),
        )

    def remove(self, name: str) -> None:
        self.revoke(name)
        self._database.rows("DELETE FROM people WHERE name = ?", name)

    def new_token(self, name: str, expires: float | None = None) -> str:
        token = secrets.token_urlsafe(32)
        self._database.rows(
            "INSERT INTO tokens (digest, person, expires) VALUES (?, ?, ?)", digest(token), name, expires
        )
        return token

    def revoke(self, name: str) -> None:
        self._database.rows("DELETE FROM tokens WHERE person = ?", name)

    def _people(self, query: str, *values: object) -> list[Person]:
        return [_PERSON.decode(body) for (body,) in self._database.rows(query, *values)]
