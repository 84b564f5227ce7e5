"""Feature sets, and running one over many questions: in memory, into a table, in parallel."""
