"""Which files make up a site, and the rules that need more than one file."""
