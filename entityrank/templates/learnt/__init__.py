"""What templates learn from training text: a module for each statistic, and the parts that they share."""
