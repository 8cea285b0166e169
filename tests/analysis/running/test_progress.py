"""Progress, as a function and as a bar."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import octcollide as oc
from octcollide._base import progress


@pytest.fixture
def motion(row):
    return row({"a": 0, "b": [2.5] * 300})


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_function_is_called_on_the_calling_thread_from_none_to_all(motion, is_shared):
    calls = []

    def note(done, total):
        calls.append((done, total, threading.get_ident()))

    with ThreadPoolExecutor(2) as pool:
        oc.check(motion, clearance=1, progress=note, executor=pool if is_shared else None)
    done = [call[0] for call in calls]
    assert done == sorted(set(done))
    assert (done[0], done[-1]) == (0, 300)
    assert {call[1:] for call in calls} == {(300, threading.get_ident())}


@pytest.mark.parametrize(
    ("option", "is_terminal", "quiet_seconds", "shows"),
    [
        (True, False, 1000, True),
        (False, True, 0, False),
        (None, True, 0, True),
        (None, True, 1000, False),
        (None, False, 0, False),
    ],
)
def test_a_bar_shows_on_request_or_after_a_while_in_a_terminal(
    motion, capsys, monkeypatch, option, is_terminal, quiet_seconds, shows
):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    oc.check(motion, clearance=1, progress=option)
    out, err = capsys.readouterr()
    assert (out, "/300" in err) == ("", shows)
