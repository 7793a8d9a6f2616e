"""Apply the suggestions that are certain. `fix.py` is the place to start."""
