"""Listening, for as long as a room is open. It runs in threads, beside any screen."""

import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from types import TracebackType
from typing import Self

import uvicorn

from ucat.classroom.sitting.remote import MOST_HELD, RemoteRoom
from ucat.web import addresses
from ucat.web.site import Site

_TICK = 1.0  # seconds
# An answer makes dozens of system calls, and after each it waits this long for a busy thread, such
# as the screen's. Python's own 5 ms would add up to a wait that a student notices.
_TURN = 0.0002


class Server:
    def __init__(
        self, remote: RemoteRoom, host: str | None = None, port: int | None = None
    ) -> None:
        self.remote = remote
        self._site = Site(remote)
        self._listener = addresses.listen(host, port)
        self.urls = addresses.urls_of(*self._listener.getsockname()[:2])
        config = uvicorn.Config(
            self._site.app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,  # or a client could claim any address
            server_header=False,
            timeout_keep_alive=60,
            timeout_graceful_shutdown=2,
        )
        self._uvicorn = uvicorn.Server(config)
        self._closing = Event()
        self._faults = _Faults(remote)
        self._usual_turn = sys.getswitchinterval()
        self._threads = [
            Thread(target=self._uvicorn.run, args=([self._listener],), daemon=True),
            Thread(target=self._keep_time, daemon=True),
        ]

    def __enter__(self) -> Self:
        _allow_open_files(8 * MOST_HELD)  # a lock for each sitting, and a browser's connections
        logging.getLogger("uvicorn").addHandler(self._faults)
        sys.setswitchinterval(_TURN)
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._uvicorn.should_exit = True
        self._closing.set()
        for thread in self._threads:
            thread.join()
        self._listener.close()
        self._site.close()
        self.remote.close()
        sys.setswitchinterval(self._usual_turn)
        logging.getLogger("uvicorn").removeHandler(self._faults)

    def troubles(self) -> Iterator[str]:
        """Each as it comes, for as long as the room is open."""
        told = ""
        while not self._closing.wait(_TICK):
            if self.remote.trouble != told:
                yield (told := self.remote.trouble)

    def _keep_time(self) -> None:
        """The ticks are spread over each second, so that no answer waits behind them all."""
        while not self._closing.is_set():
            sittings = self.remote.sittings() or [""]
            for sitting in sittings:
                try:
                    self.remote.tick(sitting)
                except Exception as error:  # noqa: BLE001 - the others' clocks must go on
                    self._faults.report(error)
                if self._closing.wait(_TICK / len(sittings)):
                    return


class _Faults(logging.Handler):
    """Passes on the kind and the place only: a message could hold a key."""

    def __init__(self, remote: RemoteRoom) -> None:
        super().__init__(logging.ERROR)
        self._remote = remote

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and isinstance(error := record.exc_info[1], Exception):
            self.report(error)

    def report(self, error: Exception) -> None:
        last = traceback.extract_tb(error.__traceback__)[-1]
        self._remote.report(
            f"An internal error ({type(error).__name__} at {Path(last.filename).name}:"
            f"{last.lineno}). Every confirmed answer is saved."
        )


def _allow_open_files(wanted: int) -> None:
    """macOS starts a program with 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
