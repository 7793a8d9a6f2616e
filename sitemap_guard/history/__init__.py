"""Set a run against what was known before: the baseline, and the state that `--compare` names."""
