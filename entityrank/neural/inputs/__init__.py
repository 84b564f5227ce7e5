"""From questions to batches of tensors."""
