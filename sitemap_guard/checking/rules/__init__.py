"""The rules that look at one file. Each module declares its rules and yields their faults."""
