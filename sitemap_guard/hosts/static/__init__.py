"""Predict what a static host will answer, from a built folder and the host's own files."""
