"""The trees of `wh`: wh_trees.py OUTPUT TABLE...

They add little to the network on the few held-out questions, so stopping early on those would stop at random.
"""

import sys

from entityrank import EntityRanker

if __name__ == "__main__":
    ranker = EntityRanker(n_estimators=300, num_leaves=15, lightgbm_params={"early_stopping_round": 0})
    ranker.fit_tables(*sys.argv[2:]).save(sys.argv[1])
