"""Questions about a user's documents: retrieve passages, rank their candidates, merge the answers."""
