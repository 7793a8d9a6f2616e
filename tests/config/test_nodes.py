from documents import CONFIG, MIRRORED, document
from hypothesis import given, settings
from hypothesis import strategies as st

from sitemap_guard.config import nodes

KEYS = st.sampled_from(["host: ", "a-b:  ", "null: ", "Host: ", "-: ", " a: ", "a:", "#", ""])
PIECES = st.sampled_from(["a", "NULL", "https://a.uz", "...", "20%", *"\"':#-~ \r\x85"])
WORDS = st.lists(PIECES, max_size=3).map("".join)
LINES = st.tuples(KEYS, WORDS | WORDS.map('"{}"'.format)).map("".join)


@settings(max_examples=1000, derandomize=True, deadline=None)
@given(st.lists(LINES, max_size=3))
def test_simple_lines_mean_what_they_do_in_yaml(lines):
    data = "\n".join(lines).encode()
    if simple := nodes._from_simple_lines(data, CONFIG):
        assert simple.value == (nodes._from_yaml(data, CONFIG).value or {})


def test_a_small_run_imports_neither_yaml_nor_argparse(project):
    project.write(document("/a/"), MIRRORED)
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    status, out, _ = project.spawn(script=script)
    assert (status, {"yaml", "argparse"}.intersection(out.split())) == (0, set())
