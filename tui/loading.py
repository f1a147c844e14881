"""The options that choose the models, for the commands that run the whole pipeline."""

from argparse import ArgumentParser, Namespace

from live.pipeline.kit import Kit, load_kit
from tui import language_options, text_options
from tui import options as shared


def arguments(parser: ArgumentParser) -> None:
    shared.hearing(parser)
    shared.alerting(parser)
    text_options.arguments(parser)
    language_options.add(parser)


def kit(options: Namespace) -> Kit:
    return load_kit(options.sensitivity, options.model, options.voice_model, text_options.chosen(options))
