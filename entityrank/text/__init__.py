"""Text to tokens, sentences and parses."""
