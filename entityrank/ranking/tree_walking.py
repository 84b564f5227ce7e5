from entityrank.ranking.plain_trees import usual_trees, walk  # noqa: F401
