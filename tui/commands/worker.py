"""`rupturewatch worker`"""

import signal
from argparse import ArgumentParser, Namespace

from detectors.problems import Problem
from live.home import Home
from models.speech.loading import load_speech
from tui.terminal import tell

STOPPING = (signal.SIGINT, signal.SIGTERM)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default=Home.of_user().settings.model,
        help="the Whisper that the service uses (default: %(default)s)",
    )
    parser.epilog = "The queue's URL is the `queue` setting, or RUPTUREWATCH_QUEUE."


def run(options: Namespace) -> None:
    home = Home.of_user()
    if not (url := home.settings.queue):
        raise Problem(
            f"a worker needs the queue's URL: set `queue` in {home.settings_file}, or RUPTUREWATCH_QUEUE"
        )
    from live.pipeline.workers.connection import check
    from live.pipeline.workers.worker import Worker

    check(url)
    tell("loading the model")
    speech = load_speech(options.model, None)
    tell(f"hearing with Whisper {speech.name} on {speech.device.upper()}, {speech.at_once} at a time")
    worker = Worker(url, speech, tell)

    def finish(*_: object) -> None:
        worker.stop()
        for number in STOPPING:  # a second signal does not wait
            signal.signal(number, signal.SIG_DFL)

    for number in STOPPING:
        signal.signal(number, finish)
    worker.run()
    tell(f"stopped; utterances recognised: {worker.recognised:,}")
