"""From features to rankings: the learners, `EntityRanker`, baselines, ensembles and abstention."""
