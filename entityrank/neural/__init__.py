"""Readers in torch, for comparison with the ranker."""
