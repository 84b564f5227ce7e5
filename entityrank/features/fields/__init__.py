"""What speaks for a span as the value of a field."""
