"""Synthetic cloze questions from unlabelled text."""
