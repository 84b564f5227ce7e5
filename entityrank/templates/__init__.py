"""Feature templates, a family to a module. A template maps a `Case` to a row of numbers for each candidate."""
