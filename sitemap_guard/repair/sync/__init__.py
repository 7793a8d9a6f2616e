"""Drop, replace, add and split entries for `--sync`. `steps.py` is the place to start."""
