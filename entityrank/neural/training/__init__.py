"""From questions to a trained reader; `loop` is the way in."""
