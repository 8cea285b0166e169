"""Running OpenCASCADE in a process of its own.

Its bindings hold the GIL and cannot be interrupted, it prints to standard output, and a damaged
file can crash it. Starting it takes a second, so a process waits a little for the next file.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from typing import IO, TYPE_CHECKING, Any

from octcollide._base.progress import Meter
from octcollide.io.errors import ContentError

if TYPE_CHECKING:
    from collections.abc import Callable

    from octcollide.io.formats.cad.assembly import Settings, Tell
    from octcollide.io.model import Model

_IDLE_SECONDS = 20.0
_TICK_SECONDS = 0.1
_READY = b"octcollide is ready\n"
# The caller's path comes first, so that the same packages are found.
_PROGRAM = f"""
import os, pickle, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
replies = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
sys.path[:] = pickle.load(sys.stdin.buffer)
from {__name__} import serve
serve(sys.stdin.buffer, replies)
"""

_idle: list[_Worker] = []


def run(read: Callable[[Any, Settings, Tell], Model], data: object, settings: Settings) -> Model:
    """Give ``read(data, settings, tell)``, with a progress bar if that takes long."""
    settings = settings.with_threads()
    with contextlib.closing(Meter(None, "Loading", " bodies")) as meter:
        if getattr(sys, "frozen", False) or not sys.executable:  # There is no Python to start.
            return read(data, settings, meter.show)
        worker = _take_idle() or _Worker()
        try:
            kind, value = worker.ask((read, data, settings), meter)
        except BaseException:
            worker.stop()
            raise
    worker.rest()
    if kind == "error":
        raise value
    model: Model = value
    return model


def _take_idle() -> _Worker | None:
    while True:
        try:
            worker = _idle.pop()
        except IndexError:
            return None
        if worker.wake():
            return worker


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._owner = os.getpid()
        self._is_new = True
        self._timer: threading.Timer | None = None

    def ask(self, request: object, meter: Meter) -> tuple[str, Any]:
        """A thread waits on the pipes, since on Windows Ctrl-C does not end such a wait."""
        replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._exchange, args=(request, replies), daemon=True).start()
        progress = (0, 0)
        while True:
            with contextlib.suppress(queue.Empty):
                kind, value = replies.get(timeout=_TICK_SECONDS)
                if kind == "ended":
                    raise self._failure() from value
                if kind != "progress":
                    return kind, value
                progress = value
            meter.show(*progress)

    def _exchange(self, request: object, replies: queue.SimpleQueue[tuple[str, Any]]) -> None:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None
        assert answers is not None
        try:
            if self._is_new:
                _send(requests, sys.path)
                # Python's own start may print, by way of sitecustomize.
                if not any(line.endswith(_READY) for line in answers):
                    raise EOFError
                self._is_new = False
            _send(requests, request)
            while (reply := pickle.load(answers))[0] == "progress":
                replies.put(reply)
            replies.put(reply)
        except Exception as error:
            replies.put(("ended", error))

    def _failure(self) -> ContentError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = f"status {self._process.returncode}"
        if self._is_new:
            return ContentError(f"{sys.executable} could not be started to read it ({status}).")
        return ContentError(
            f"OpenCASCADE crashed on it, or ran out of memory ({status}). Export it again or, "
            "if it is large, try a greater deflection."
        )

    def rest(self) -> None:
        self._timer = threading.Timer(_IDLE_SECONDS, self.retire)
        self._timer.daemon = True
        self._timer.start()
        _idle.append(self)

    def wake(self) -> bool:
        """Tell whether it can serve. One that was inherited through a fork is another's."""
        if self._owner != os.getpid():
            return False
        if self._timer is not None:
            self._timer.cancel()
        if self._process.poll() is not None:
            self.stop()
        return self._process.returncode is None

    def retire(self) -> None:
        with contextlib.suppress(ValueError):  # It has been taken again.
            _idle.remove(self)
            self.stop()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            if pipe is not None:
                with contextlib.suppress(OSError):
                    pipe.close()


@atexit.register
def stop_idle() -> None:
    while worker := _take_idle():
        worker.stop()


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answer until the caller's end of the pipe closes, which raises `EOFError`."""
    replies.write(_READY)
    replies.flush()

    def tell(done: int, total: int) -> None:
        _send(replies, ("progress", (done, total)))

    while True:
        read, data, settings = pickle.load(requests)
        try:
            reply: tuple[str, object] = ("model", read(data, settings, tell))
        except (ContentError, MemoryError) as error:
            reply = ("error", error)
        except ImportError as error:  # As when a system library that they link to is missing.
            cause = f"OpenCASCADE's bindings are installed, but cannot be imported ({error})."
            reply = ("error", ContentError(cause))
        except Exception as error:  # OpenCASCADE's own errors do not pickle.
            cause = f"OpenCASCADE failed on it ({type(error).__name__}: {error})."
            reply = ("error", ContentError(cause))
        _send(replies, reply)
