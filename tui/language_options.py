"""The options that name a language model. Without `--endpoint`, none is used."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from detectors.problems import Problem
from models.language.endpoint import KEY_VARIABLE, Endpoint
from tui.terminal import tell

DEFAULT_SECONDS = 30  # by then a live moment has passed
MOST_SECONDS = 3600


def seconds(text: str) -> float:
    if not 0 < float(text) <= MOST_SECONDS:
        raise ArgumentTypeError(f"must be more than 0 and at most {MOST_SECONDS}")
    return float(text)


def add(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "language model", f"Off by default. If the server needs a key, put it in {KEY_VARIABLE}."
    )
    group.add_argument(
        "--endpoint", metavar="URL", help="an OpenAI-compatible server, such as http://127.0.0.1:8080/v1"
    )
    group.add_argument("--endpoint-model", metavar="NAME", default="", help="for a server that needs a name")
    group.add_argument(
        "--endpoint-timeout",
        metavar="SECONDS",
        type=seconds,
        default=DEFAULT_SECONDS,
        help="for each request (default: %(default)s)",
    )
    group.add_argument(
        "--allow-remote-endpoint", action="store_true", help="let what is said in sessions leave this machine"
    )


def endpoint(options: Namespace) -> Endpoint | None:
    if options.endpoint is None:
        if options.endpoint_model or options.allow_remote_endpoint:
            raise Problem("a language model needs --endpoint, the URL of its server")
        return None
    found = Endpoint(
        options.endpoint, options.endpoint_model, options.endpoint_timeout, options.allow_remote_endpoint
    )
    if not found.is_local:
        tell(f"what is said in sessions will be sent to {found.host}")
    return found
