"""Turn a sitemap's bytes into batches of entries, and find each value's place in the text."""
