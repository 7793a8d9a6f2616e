"""The protocol's limits, and our own on what we are willing to read."""

KIB, MIB = 1 << 10, 1 << 20

SITEMAP_ENTRIES = 50_000
SITEMAP_BYTES = 50 * MIB

FILE_BYTES = 1024 * MIB
STREAM_BYTES = 256 * MIB
ENTRY_BYTES = 8 * MIB
ENTRY_ELEMENTS = 50_000
ENTRY_PATCHES = 100_000
DEPTH = 32
CONFIG_BYTES = 1 * MIB
ROBOTS_BYTES = 500 * KIB
HEADER_BYTES = 1 * MIB  # of one HTTP answer; browsers and curl accept less
PAGE_BYTES = 2 * MIB  # Googlebot indexes the first 2 MB of a page, counted unpacked
UNLISTED_VERSIONS = 200  # that are looked up for one page's HTML
REMOVED_PAGES = 1000  # that --online requests after --compare
REDIRECTS = 10  # that Googlebot follows
ANSWER_SECONDS = 20.0
CONCURRENCY = 8  # requests at once
