"""Models that listen."""

import os

# Whisper has more threads than there are cores, so an idle one must sleep. OpenMP reads this as it loads.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
