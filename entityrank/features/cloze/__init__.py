"""Templates for a question with a blank, beyond Chen's eight."""
