"""Scripts that remake the bundled sound and pictures."""
