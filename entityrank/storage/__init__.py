"""Output that appears whole or not at all, and the versioned files and folders that hold what was learnt."""
