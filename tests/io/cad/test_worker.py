"""The process that OpenCASCADE runs in: its output, progress, Ctrl-C and crashes."""

import _thread
import os
import signal
import sys
import threading

import pytest
from oracles.cad_files import at, box, edited, sphere, step, step_of
from oracles.scene_files import load
from peers import require_module

import octcollide as oc
from octcollide._base import progress
from octcollide.io.formats.cad import worker

require_module("OCP")


@pytest.fixture
def process():
    """The process that will read the next file."""
    load(step_of(box()), "step")
    return worker._idle[-1]._process


def once_meshing(monkeypatch, action):
    """Load a sphere of a hundred million triangles, which only `action` ends."""
    timer = threading.Timer(0.2, action)

    def show(self, done, total):
        if total and timer.ident is None:
            timer.start()

    monkeypatch.setattr(progress.Meter, "show", show)
    load(step_of(sphere(1000)), "step", deflection="0.0001mm")


def test_ctrl_c_ends_the_meshing(monkeypatch, process):
    # A shell starts a background job with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            once_meshing(monkeypatch, _thread.interrupt_main)
    finally:
        signal.signal(signal.SIGINT, before)
    assert process.returncode is not None


def test_a_crash_is_an_error_and_the_next_file_loads(monkeypatch, process):
    with pytest.raises(oc.LoadError, match="OpenCASCADE crashed"):
        once_meshing(monkeypatch, process.kill)
    assert load(step_of(box()), "step").names == ["part"]


def test_bindings_that_cannot_be_imported_are_not_the_fault_of_the_file(monkeypatch, tmp_path):
    text = step_of(box())
    (tmp_path / "OCP.py").write_text("raise ImportError('libGL.so.1 is missing')")
    monkeypatch.syspath_prepend(tmp_path)
    worker.stop_idle()
    try:
        with pytest.raises(oc.LoadError, match=r"cannot be imported \(libGL\.so\.1 is missing"):
            load(text, "step")
    finally:
        worker.stop_idle()


def test_nothing_is_printed(capfd):
    damaged = edited(step_of(box()), r"= PLANE\(", "= PLANE((")
    capfd.readouterr()
    worker.stop_idle()  # so that the new process is started under this capture
    with pytest.raises(oc.LoadError):
        load(damaged, "step")
    assert capfd.readouterr() == ("", "")


def test_a_long_load_shows_a_bar_in_a_terminal(monkeypatch, capsys):
    text = step([(name, name, box(), at(20 * i)) for i, name in enumerate("abc")])
    capsys.readouterr()
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    load(text, "step")
    output = capsys.readouterr()
    assert output.out == ""
    assert "Loading" in output.err
    assert "/3" in output.err


def test_a_forked_child_leaves_the_process_to_its_parent(monkeypatch, process):
    parents = worker._idle[-1]
    monkeypatch.setattr(os, "getpid", lambda: -1)
    assert not parents.wake()
    assert process.poll() is None


def test_a_frozen_program_reads_in_its_own_process(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(worker, "_take_idle", pytest.fail)
    assert load(step_of(box()), "step").names == ["part"]
