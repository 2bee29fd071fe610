"""Processes that do a server's slow work, so that it neither holds up requests nor can crash the server."""

import _thread
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from typing import Any, ParamSpec, TypeVar

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.store import BusyError, MissingError, StorageError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SPAWN = multiprocessing.get_context("spawn")  # forking is unsafe beside threads
_NICENESS = 5  # readers go first
_SECONDS_TO_STOP = 5
_KINDS = (BusyError, MissingError, StorageError, UsageError, KgbuilderError)

_working = threading.Lock()  # in a helper


class StoppedError(KgbuilderError):
    """The helper died, or the server is stopping."""


class Helpers:
    """Up to `count` processes. Each starts when it is needed, and again after a death."""

    def __init__(self, count: int, begin: Callable[..., None] | None = None, *arguments: Any) -> None:
        # When this end closes, however the server ends, the helpers stop.
        theirs, self._lifeline = SPAWN.Pipe(duplex=False)
        self._start = partial(ProcessPoolExecutor, count, SPAWN, _begin, (theirs, begin, arguments))
        self._pool = self._start()
        self._changing = threading.Lock()

    def call(
        self, work: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Result:
        with self._changing:
            if self._lifeline.closed:
                raise StoppedError("the server is stopping")
            try:
                future = self._pool.submit(_work, work, arguments, options)
            except BrokenProcessPool:
                self._pool = self._start()
                future = self._pool.submit(_work, work, arguments, options)
        try:
            return future.result()
        except (BrokenProcessPool, CancelledError, KeyboardInterrupt):
            raise StoppedError("the process that did the work died, perhaps for want of memory") from None

    def start(self) -> None:
        self.call(os.getpid)

    def close(self) -> None:
        with self._changing:
            self._lifeline.close()
        self._pool.shutdown(cancel_futures=True)


def _begin(lifeline: Any, begin: Callable[..., None] | None, arguments: tuple[Any, ...]) -> None:
    if os.name == "posix":
        os.setpgid(0, 0)  # Ctrl-C is for the server. In a session of its own, Linux would ignore its niceness
        os.nice(_NICENESS)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_stop_with_server, args=(lifeline,), daemon=True).start()
    if begin:
        begin(*arguments)


def _stop_with_server(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    if not _working.acquire(blocking=False):
        _thread.interrupt_main()
        _working.acquire(timeout=_SECONDS_TO_STOP)
    os._exit(0)


def _work(work: Callable[..., Result], arguments: tuple[Any, ...], options: dict[str, Any]) -> Result:
    with _working:
        try:
            return work(*arguments, **options)
        except KgbuilderError as error:  # not every subclass can be unpickled
            raise next(kind for kind in _KINDS if isinstance(error, kind))(str(error)) from None
