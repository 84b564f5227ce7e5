"""Two small networks that score every candidate, so that the trees need see only the likely ones."""
