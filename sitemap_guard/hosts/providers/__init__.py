"""One module for each host: how to recognise it, and how it routes a request."""
