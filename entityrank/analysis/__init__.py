"""Metrics, ablation, comparison, audit and explanation."""
