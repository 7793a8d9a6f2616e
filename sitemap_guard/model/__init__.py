"""The records that a run passes forward, from a batch of entries to the report."""
