"""The first stage for a table's fields: a log-linear model over a document's spans, which few rows can fit."""
