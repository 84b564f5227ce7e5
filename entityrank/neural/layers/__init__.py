"""The parts that readers share."""
