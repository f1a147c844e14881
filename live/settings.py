"""A site's settings: one TOML file, overridden by the environment. docs/settings.md explains each.

No message here quotes a value, since a URL may hold a password.
"""

import difflib
import os
import re
import tempfile
import tomllib
from datetime import date
from pathlib import Path
from typing import Annotated, Any, get_args, get_type_hints

import msgspec
from msgspec import Meta

from detectors.policy import DEFAULT_SENSITIVITY, POLICIES
from detectors.problems import Problem

DEFAULT_PORT = 8765
LOOPBACK = "127.0.0.1"
EVERYWHERE = ("0.0.0.0", "::")  # as a host
MOST_ENDPOINT_SECONDS = 3600

# Each description ends the sentence "It must be...".
Text = Annotated[str, Meta(description="text in quotes")]
File = Annotated[str, Meta(description="a file's name in quotes")]
Host = Annotated[
    str,
    Meta(
        pattern=r"^([\w-]{1,63}(\.[\w-]{1,63})*|[0-9a-fA-F.]*:[0-9a-fA-F.]*:[0-9a-fA-F.:]*)\Z",
        description='a name or address with no port, such as "0.0.0.0"',
    ),
]
Port = Annotated[int, Meta(ge=0, le=65535, description="a whole number from 0 to 65535")]
Origins = Annotated[
    tuple[Annotated[str, Meta(pattern=r"^https?://[\w.:\[\]-]+/?\Z")], ...],
    Meta(description='a list of sites with no path, such as ["https://clinic.example"]'),
]
Switch = Annotated[bool, Meta(description="true or false")]
Days = Annotated[float, Meta(ge=0, le=36_500, description="a number of days from 0 to 36500")]
Day = Annotated[date | None, Meta(description="a date, written year-month-day")]
Sensitivity = Annotated[
    str, Meta(pattern=rf"^({'|'.join(POLICIES)})\Z", description=f"one of {', '.join(POLICIES)}")
]
Patience = Annotated[
    float,
    Meta(
        gt=0, le=MOST_ENDPOINT_SECONDS, description=f"more than 0 and at most {MOST_ENDPOINT_SECONDS} seconds"
    ),
]


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    host: Host = LOOPBACK
    port: Port = DEFAULT_PORT
    certificate: File = ""
    private_key: File = ""
    origins: Origins = ()

    model: Text = "auto"
    voice_model: File = ""
    sensitivity: Sensitivity = DEFAULT_SENSITIVITY
    emotions: Switch = True
    inventory: File = ""
    word_vectors: File = ""

    endpoint: Text = ""
    endpoint_model: Text = ""
    endpoint_timeout: Patience = 30  # by then a live moment has passed
    allow_remote_endpoint: Switch = False

    keep_days: Days = 30
    warn_days: Days = 7
    term_ends: Day = None  # until then, an expired session leaves its text-free measures

    key_file: File = ""  # encrypts the SQLite archive
    database: Text = ""  # a PostgreSQL URL, instead of SQLite
    queue: Text = ""  # a Valkey or Redis URL, for workers

    def __repr__(self) -> str:
        return "Settings(...)"


_KINDS = get_type_hints(Settings, include_extras=True)
_BACKSLASH = "has a backslash inside double quotes; put a Windows path in 'single quotes'"


def read_settings(path: Path) -> Settings:
    given = _in_file(path, _text(path))
    for name in Settings.__struct_fields__:
        variable = f"RUPTUREWATCH_{name.upper()}"
        if text := os.environ.get(variable, "").strip():
            value = text.replace(",", " ").split() if name == "origins" else text
            given[name] = _checked(name, value, variable, Path())
    return Settings(**given)


def change_settings(path: Path, **values: object) -> None:
    """Keeps the file's comments and other keys. None takes a key out."""
    import tomlkit  # slower than tomllib, and only needed here

    _in_file(path, before := _text(path))
    document = tomlkit.parse(before)
    for name, value in values.items():
        if value is None:
            document.pop(name, None)
        else:
            document[name] = str(value) if isinstance(value, Path) else value
    _in_file(path, after := tomlkit.dumps(document))
    write_privately(path, after)


def write_privately(path: Path, text: str) -> None:
    """All of it or none, and readable only by its owner."""
    path = path.resolve()
    handle, partial = tempfile.mkstemp(".partial", path.name, path.parent)
    try:
        with open(handle, "wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(handle)
        os.replace(partial, path)
    finally:
        Path(partial).unlink(missing_ok=True)


def _text(path: Path) -> str:
    try:
        text = path.read_bytes().decode("utf-8-sig") if os.path.lexists(path) else ""
    except OSError as error:
        raise Problem(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Problem(f"{path}: this is not UTF-8 text; save it as UTF-8")
    return text


def _in_file(path: Path, text: str) -> dict[str, Any]:
    try:
        given = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Problem(f"{path}: {_why_unreadable(text, str(error))}") from None
    for name, value in given.items():
        if isinstance(value, dict):
            raise Problem(f"{path}: the settings have no sections; take out the line [{name}]")
        if name not in _KINDS:
            near = difflib.get_close_matches(name.lower(), _KINDS, 1)
            advice = f"did you mean {near[0]}?" if near else "docs/settings.md lists them"
            raise Problem(f"{path}: no setting is called {name}; {advice}")
        if isinstance(value, str) and re.search("[\x00-\x1f]", value):  # "C:\new" is sound TOML
            raise Problem(f"{path}: {name} {_BACKSLASH}")
    return {name: _checked(name, value, f"{path}: {name}", path.parent) for name, value in given.items()}


def _checked(name: str, value: Any, where: str, folder: Path) -> Any:
    try:
        value = msgspec.convert(value, _KINDS[name], strict=False)
    except msgspec.ValidationError:
        raise Problem(f"{where} must be {get_args(_KINDS[name])[1].description}") from None
    if value and (_KINDS[name] == File or name == "model"):
        path = (folder / os.path.expanduser(value)).absolute()
        return value if name == "model" and not os.path.isdir(path) else str(path)
    return value


def _why_unreadable(text: str, error: str) -> str:
    lines = text.split("\n")
    number = int(found[1]) if (found := re.search(r"at line (\d+)", error)) else len(lines)
    line = lines[number - 1]
    key = re.match(r"\s*([\w-]+)\s*=", line)
    if re.search("[\u2018\u2019\u201c-\u201e\xab\xbb]", line):
        cause = 'has curly quotes; type straight ones (")'
    elif re.search('"[^"]*\\\\', line):
        cause = _BACKSLASH
    elif re.search("[\xa0\u2000-\u200b\u202f\ufeff]", line):
        cause = "has an invisible character or an unusual space; type the line again"
    elif "\r" in line.rstrip("\r"):
        cause = "has an old Mac line ending; save the file with Unix or Windows ones"
    elif "overwrite" in error:
        cause = "is set twice"
    elif key and key[1] in _KINDS:
        cause = f"must be {get_args(_KINDS[key[1]])[1].description}"
        cause += ", in quotes" * (key[1] == "sensitivity")
    else:
        cause = 'must look like name = "value", or start with #'
    return f"line {number}: {key[1]} {cause}" if key else f"line {number} {cause}"
