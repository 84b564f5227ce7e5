"""The phrase model: a small network that scores each phrase for a plain question."""
