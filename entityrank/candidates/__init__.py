"""Find a question's candidates and their mentions, and make its `Case`."""
