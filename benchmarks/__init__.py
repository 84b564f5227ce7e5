"""Speed and memory against peers, as ratios from one run: `python -m benchmarks DATA_FOLDER`."""
