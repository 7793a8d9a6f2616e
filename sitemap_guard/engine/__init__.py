"""Run the rules: in batches and in workers, with levels, ignores and the baseline."""
