"""Recognition on other machines: the service (`sharing`) → `queue` → `worker`. Only this package needs redis-py."""

from importlib.util import find_spec

from detectors.problems import Problem

if not find_spec("redis"):
    raise Problem("the queue needs redis-py; install it with: pip install 'rupturewatch[workers]'")
