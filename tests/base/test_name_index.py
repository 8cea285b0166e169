import fnmatch

from hypothesis import given
from hypothesis import strategies as st

from octcollide._base.name_index import NameIndex


@given(
    st.lists(st.text("ab\0é\n", max_size=6), unique=True),
    st.lists(st.text("abé*?", max_size=6), min_size=1, max_size=8),
)
def test_an_index_finds_what_trying_every_name_does(names, patterns):
    index = NameIndex(dict.fromkeys(names))
    for _ in range(9):
        index.matching("*")
    for pattern in (
        patterns + [f"{name[:3]}*" for name in names] + [f"?{name[1:]}" for name in names]
    ):
        assert index.matching(pattern) == [n for n in names if fnmatch.fnmatchcase(n, pattern)]
