"""Where models live, and how many threads they may take."""

import os
from pathlib import Path

import onnxruntime
import platformdirs
from threadpoolctl import threadpool_limits

from detectors.problems import Problem

WEIGHTS = Path(__file__).parent / "weights"
MOST_SPEECH_WORKERS = 8

# numpy's matrices here are small. Its own threads would spin, and wait for cores that Whisper is using.
threadpool_limits(1, "blas")


class ModelError(Problem):
    """A model cannot be fetched or loaded. The message says which, and why."""


def cache_folder() -> Path:
    return Path(os.environ.get("RUPTUREWATCH_CACHE") or platformdirs.user_cache_dir("rupturewatch"))


def speech_workers() -> tuple[int, int]:
    """Workers, and threads for each. The second borrows an idle core, so a lone room is heard sooner."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_SPEECH_WORKERS), min(cores, 2)


def onnx_session(path: Path) -> onnxruntime.InferenceSession:
    """One thread: these models are small, and a pool would spin while Whisper needs the cores."""
    if not path.is_file():
        raise ModelError(f"{path}: the model file is missing; install Rupturewatch again")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
