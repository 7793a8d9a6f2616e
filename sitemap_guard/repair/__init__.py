"""Apply the suggestions that are certain. No rule is written a second time here."""
