"""From bytes to entries. Only this package touches parsers, and only `http` the network."""
