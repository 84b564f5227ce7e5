"""Plumbing: compiled kernels, workers, caches, safe files and upgrades of stored files."""
