"""One run. `steps.py` is the place to start."""
