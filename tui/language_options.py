"""The options that name a language model. Without an endpoint, none is used."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from detectors.problems import Problem
from live.home import Home
from live.settings import MOST_ENDPOINT_SECONDS
from models.language.endpoint import KEY_VARIABLE, Endpoint
from tui.terminal import tell


def seconds(text: str) -> float:
    if not 0 < float(text) <= MOST_ENDPOINT_SECONDS:
        raise ArgumentTypeError(f"must be more than 0 and at most {MOST_ENDPOINT_SECONDS}")
    return float(text)


def add(parser: ArgumentParser) -> None:
    settings = Home.of_user().settings
    group = parser.add_argument_group(
        "language model", f"Off by default. If the server needs a key, put it in {KEY_VARIABLE}."
    )
    group.add_argument(
        "--endpoint",
        metavar="URL",
        default=settings.endpoint or None,
        help="an OpenAI-compatible server, such as http://127.0.0.1:8080/v1",
    )
    group.add_argument(
        "--endpoint-model",
        metavar="NAME",
        default=settings.endpoint_model,
        help="for a server that needs a name",
    )
    group.add_argument(
        "--endpoint-timeout",
        metavar="SECONDS",
        type=seconds,
        default=settings.endpoint_timeout,
        help="for each request (default: %(default)s)",
    )
    group.add_argument(
        "--allow-remote-endpoint",
        action="store_true",
        default=settings.allow_remote_endpoint,
        help="let what is said in sessions leave this machine",
    )


def endpoint(options: Namespace) -> Endpoint | None:
    if not options.endpoint:  # an empty one sets aside the site's own
        if options.endpoint is None and (options.endpoint_model or options.allow_remote_endpoint):
            raise Problem("a language model needs --endpoint, the URL of its server")
        return None
    found = Endpoint(
        options.endpoint, options.endpoint_model, options.endpoint_timeout, options.allow_remote_endpoint
    )
    if not found.is_local:
        tell(f"what is said in sessions will be sent to {found.host}")
    return found
