"""From a question's candidates to rows of numbers: templates, feature sets and feature tables."""
