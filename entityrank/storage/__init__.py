"""Output that appears whole or not at all, and the versioned files that hold models."""
