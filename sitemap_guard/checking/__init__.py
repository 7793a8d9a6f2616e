"""Run the rules over one file, and over many files in worker processes."""
