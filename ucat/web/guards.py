"""What every request must get past, and what every response carries."""

import asyncio
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

MAX_BODY = 16 * 1024
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # with none, browsers would send no origin either
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_LONGEST_WAIT = 10.0  # seconds
_MOST_KEYS = 5000


def require_own_origin(request: Request) -> None:
    """A post with neither header comes from no browser, so it brings nobody else's cookie."""
    source = request.headers.get("origin") or request.headers.get("referer")
    try:
        is_own = source is None or urlsplit(source).netloc == request.headers.get("host")
    except ValueError:
        is_own = False
    if not is_own or request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise HTTPException(403)


class Pace:
    """After a burst, each key's requests wait their turn. Only a flood is refused."""

    def __init__(
        self, *, a_second: float, burst: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._gap, self._credit, self._clock = 1 / a_second, burst / a_second, clock
        self._paid_at: dict[str, float] = {}  # when each key is owed a whole burst again

    def take(self, key: str) -> float:
        """Returns the seconds to wait."""
        now = self._clock()
        paid_at = max(self._paid_at.get(key, now), now) + self._gap
        wait = paid_at - self._credit - now
        if wait > _LONGEST_WAIT:
            raise HTTPException(429, headers={"Retry-After": f"{_LONGEST_WAIT:.0f}"})
        self._paid_at.pop(key, None)
        self._paid_at[key] = paid_at
        if len(self._paid_at) > _MOST_KEYS:
            del self._paid_at[next(iter(self._paid_at))]  # the longest silent
        return max(wait, 0)

    async def wait(self, key: str) -> None:
        if seconds := self.take(key):
            await asyncio.sleep(seconds)
