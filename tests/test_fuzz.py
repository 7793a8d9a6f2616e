import shutil

import pytest
from fuzz_targets import TARGETS, xmllint
from hypothesis import given, settings
from hypothesis import strategies as st


@st.composite
def mutated(draw, seeds, words):
    data = draw(st.sampled_from(seeds)).encode()
    inserted = st.sampled_from([b"", *(word.encode() for word in words)]) | st.binary(max_size=2)
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.randoms(use_true_random=False)).randint(0, len(data))
        data = data[:at] + draw(inserted) + data[at + draw(st.integers(0, 3)) :]
    return data


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.__name__)
def test_it_holds_for_mutated_input(target):
    if target is xmllint and not shutil.which("xmllint"):
        pytest.skip("xmllint is not installed")

    @settings(max_examples=200)
    @given(mutated(*TARGETS[target]))
    def holds(data):
        target(data)

    holds()
