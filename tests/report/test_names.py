from hypothesis import given
from hypothesis import strategies as st

from outroll.report.content.names import short_names

PIECES = st.lists(st.sampled_from(["a" * 30, "b", "c" * 9, "_"]), max_size=6).map("".join)


@given(st.sets(PIECES, max_size=12), st.integers(12, 40))
def test_short_names_fit_differ_and_leave_short_ones_alone(names, most):
    short = short_names(sorted(names), most)
    assert len(set(short.values())) == len(names)
    for name, text in short.items():
        assert len(text) <= most and (text == name) == (len(name) <= most)
