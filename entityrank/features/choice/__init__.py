"""Templates for multiple choice, where an option need not be in the passage."""
