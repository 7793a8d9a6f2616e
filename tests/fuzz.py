"""Fuzz one target with atheris: python tests/fuzz.py mending -max_total_time=600"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sitemap_guard"]):
    from fuzz_targets import TARGETS

if __name__ == "__main__":
    [target] = [each for each in TARGETS if each.__name__ == sys.argv[1]]
    seeds, words = TARGETS[target]
    with tempfile.TemporaryDirectory() as folder:
        (corpus := Path(folder, "corpus")).mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed.encode())
        quoted = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
        (dictionary := Path(folder, "words")).write_text("".join(f'"{each}"\n' for each in quoted))
        options = [f"-dict={dictionary}", "-timeout=5", "-max_len=2000", *sys.argv[2:]]
        atheris.Setup([sys.argv[0], *options, str(corpus)], target)
        atheris.Fuzz()
