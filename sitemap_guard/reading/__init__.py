"""From bytes to entries. Only this package touches parsers, and `exchange` the network."""
