"""Findings that are known already, and are left out of a report."""
