"""The HTTP client, with its pacing and credentials. No other part opens a socket."""
