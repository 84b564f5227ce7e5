"""Templates for plain questions, whose candidates are phrases."""
