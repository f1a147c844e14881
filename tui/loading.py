"""The options that choose the models, for the commands that run the whole pipeline."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import cache

from live.home import Home
from live.pipeline.kit import Kit, load_kit
from tui import language_options, text_options
from tui import options as shared
from tui.terminal import tell


def arguments(parser: ArgumentParser) -> None:
    shared.hearing(parser)
    shared.alerting(parser)
    text_options.arguments(parser)
    language_options.add(parser)


def kit(options: Namespace) -> Kit:
    """Only the service shares its recognition with workers."""
    url = Home.of_user().settings.queue if options.command == "serve" else ""
    if not url:
        return _own(options)
    from live.pipeline.workers.connection import check
    from live.pipeline.workers.sharing import Sharing

    check(url)
    own = _own(options)
    return replace(own, speech=cache(lambda: Sharing(url, own.speech(), tell).speech))


def _own(options: Namespace) -> Kit:
    return load_kit(options.sensitivity, options.model, options.voice_model, text_options.chosen(options))
