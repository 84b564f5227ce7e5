"""The mention model: a small network that scores each mention of a candidate for a blank."""
