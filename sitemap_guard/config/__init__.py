"""The config file, the options that beat it, and what they come to for each file."""
