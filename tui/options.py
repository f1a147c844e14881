"""Options that several commands share. The site's settings give their defaults."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import get_args

from msgspec.structs import replace

from detectors.events import Particulars
from detectors.labels import Use
from detectors.policy import POLICIES
from live.home import Home

_PARTICULARS = {
    "trainee": ("--trainee", "NAME", "whose session it is"),
    "client": ("--client-code", "CODE", "the client's pseudonym; never a real name"),
    "supervisor": ("--supervisor", "NAME", "default: the trainee's own"),
    "consent_by": ("--consent-by", "NAME", "who recorded the consent"),
    "consent_form": ("--consent-form", "TEXT", "which form was signed"),
}


def not_negative(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ArgumentTypeError("must be 0 or more")
    return float(text)


def _uses(text: str) -> tuple[str, ...]:
    uses = tuple(text.lower().replace(",", " ").split())
    if not set(uses) <= {*get_args(Use), "nothing"}:
        raise ArgumentTypeError(f"must be any of {', '.join(get_args(Use))}, or nothing")
    return tuple(use for use in get_args(Use) if use in uses)


def alerting(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sensitivity",
        choices=POLICIES,
        default=Home.of_user().settings.sensitivity,
        help="how readily to alert; never moves risk",
    )


def hearing(parser: ArgumentParser) -> None:
    settings = Home.of_user().settings
    parser.add_argument(
        "--model",
        default=settings.model,
        help="auto (by the machine's speed), a Whisper size, a hub name or a CTranslate2 folder (default: %(default)s)",
    )
    parser.add_argument(
        "--voice-model",
        metavar="FILE",
        default=settings.voice_model or None,
        help="a WeSpeaker ONNX model, to tell voices apart",
    )


def speakers(parser: ArgumentParser) -> None:
    for role in ("therapist", "client"):
        parser.add_argument(
            f"--{role}",
            metavar="NAME",
            help=f"which speaker is the {role}: a name, left or right, voice-1 or voice-2",
        )


def particulars(parser: ArgumentParser) -> None:
    for name, (flag, metavar, means) in _PARTICULARS.items():
        parser.add_argument(flag, dest=f"particular_{name}", metavar=metavar, help=means)
    parser.add_argument(
        "--consent-to",
        dest="particular_consent_to",
        type=_uses,
        metavar="USES",
        help=f"what they agreed to besides the analysis: any of {','.join(get_args(Use))}",
    )


def given_particulars(options: Namespace, otherwise: Particulars | None = None) -> Particulars:
    given = {name: getattr(options, f"particular_{name}", None) for name in Particulars.__struct_fields__}
    return replace(
        otherwise or Particulars(), **{name: own for name, own in given.items() if own is not None}
    )
