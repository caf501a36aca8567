"""The addresses that a student's browser asks for. There are none for the teacher.

Whatever touches a sitting runs in a thread, as it may wait for the disk.
"""

import asyncio
import hashlib
import re
import secrets
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Concatenate, ParamSpec, TypeVar

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from ucat.classroom.sitting import messages
from ucat.classroom.sitting.remote import NotHeld, RemoteRoom, Ticket
from ucat.classroom.sitting.room import Moved
from ucat.classroom.sitting.sign_in import TooSoon
from ucat.classroom.sitting.steps import StaleStep
from ucat.errors import FaultyFile, UcatError, explain
from ucat.files.bank import pictures
from ucat.files.disk import Busy
from ucat.files.seal import NeedsSupervisor
from ucat.web import guards, pages

T = TypeVar("T")
P = ParamSpec("P")
Handler = Callable[[Request], Awaitable[Response]]

_COOKIE = re.compile(r"(?P<token>[0-9a-f]{64})(?:\.(?P<sitting>[0-9a-f]{16}))?")
_COOKIE_LIFE = 12 * 3600  # seconds
_BODY_WAIT = 20  # seconds
_OVER = "That sitting is over. If you didn't expect that, ask your teacher."
# Their messages name the teacher's files, and may quote them.
_FOR_THE_TEACHER = (OSError, FaultyFile, NeedsSupervisor, Busy)
_REFUSALS = {
    403: "That came from another site, so it wasn't accepted.",
    404: "There is no such page.",
    413: "That was too long to send.",
    429: "This device is asking too often. Wait a few seconds.",
    503: f"Something needs your teacher's attention. {messages.NOT_SAVED}",
}
_media_type = lru_cache(maxsize=8)(pictures.media_type)  # it decodes the whole picture


class Site:
    def __init__(self, remote: RemoteRoom) -> None:
        self._remote, self._title = remote, remote.room.title
        # Browsers share cookies between ports, where other tests may be given.
        which = f"{remote.room.course.name} {self._title}"
        self._cookie = f"ucat-{hashlib.sha256(which.encode()).hexdigest()[:8]}"
        # Apart, so that a queue at the door keeps no answer waiting.
        self._door, self._desks = ThreadPoolExecutor(1), ThreadPoolExecutor(16)
        # A whole class may share one address, so that is only ever slowed far beyond their needs.
        self._by_browser = guards.Pace(a_second=30, burst=300)
        self._by_address = guards.Pace(a_second=500, burst=3000)
        # This also slows a guesser who drops their cookie, to be a new browser each time.
        self._sign_ins = guards.Pace(a_second=4, burst=400)
        routes: list[tuple[str, str, Handler]] = [
            ("GET", "/", self._page),
            ("POST", "/", self._submit),
            ("GET", "/sign-in", self._page),
            ("POST", "/sign-in", self._sign_in),
            ("POST", "/sign-out", self._sign_out),
            ("POST", "/pulse", self._pulse),
            ("GET", "/picture/{stamp}/{place}", self._picture),
            ("GET", "/static/{name}", self._static),
        ]
        self.app = Starlette(
            routes=[Route(path, self._guarded(do), methods=[how]) for how, path, do in routes],
            exception_handlers={HTTPException: self._refused},
            max_body_size=guards.MAX_BODY,
        )
        pages.compile_all()

    def close(self) -> None:
        """Waits for what is being written."""
        for threads in (self._door, self._desks):
            threads.shutdown(cancel_futures=True)

    def _guarded(self, handler: Handler) -> Handler:
        async def guarded(request: Request) -> Response:
            await self._by_browser.wait(self._browser(request))
            await self._by_address.wait(_address(request))
            if request.method == "POST":
                guards.require_own_origin(request)
            try:
                response = await handler(request)
            except Moved as moved:
                response = self._sign_in_page(request, notice=str(moved))
            except NotHeld:
                response = self._sign_in_page(
                    request, notice=_OVER if self._ticket(request) else ""
                )
            except (UcatError, OSError) as error:
                self._remote.report(explain(error))
                raise HTTPException(503) from None
            for name, value in guards.HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return guarded

    async def _refused(self, request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        said = _REFUSALS.get(error.status_code, "That couldn't be understood.")
        page = pages.render("refused", self._title, said=said)
        return HTMLResponse(page, error.status_code, {**guards.HEADERS, **(error.headers or {})})

    # Who is asking

    def _token(self, request: Request) -> str:
        found = _COOKIE.fullmatch(request.cookies.get(self._cookie, ""))
        return found["token"] if found else ""

    def _ticket(self, request: Request) -> Ticket | None:
        found = _COOKIE.fullmatch(request.cookies.get(self._cookie, ""))
        if not found or not found["sitting"]:
            return None
        return Ticket(token=found["token"], sitting=found["sitting"])

    def _browser(self, request: Request) -> str:
        return f"{_address(request)} {self._token(request)}"

    def _with_cookie(self, response: Response, value: str) -> Response:
        # Lax, as a strict one isn't sent when the address is opened from a QR code's app.
        response.set_cookie(self._cookie, value, _COOKIE_LIFE, httponly=True, samesite="lax")
        return response

    async def _at_desk(
        self,
        request: Request,
        action: Callable[Concatenate[Ticket, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        ticket = self._ticket(request)
        if not ticket:
            raise NotHeld
        run, job = (
            asyncio.get_running_loop().run_in_executor,
            partial(action, ticket, *args, **kwargs),
        )
        try:
            return await run(self._desks, job)
        except NotHeld:
            await run(self._door, self._remote.take_up, ticket)
            return await run(self._desks, job)

    # Signing in

    def _sign_in_page(
        self,
        request: Request,
        *,
        notice: str = "",
        problem: str = "",
        name: str = "",
        status: int = 200,
    ) -> Response:
        page = pages.render(
            "sign_in",
            self._title,
            asks_name=bool(self._remote.code),
            notice=notice,
            problem=problem,
            name=name,
        )
        response = HTMLResponse(page, status)
        if self._token(request):
            return response
        # Given before signing in, so that both posts of a double click come from one browser.
        return self._with_cookie(response, secrets.token_hex(32))

    async def _sign_in(self, request: Request) -> Response:
        form, address = await _form(request), _address(request)
        name, token = form.get("name", ""), self._token(request) or secrets.token_hex(32)
        sign_in = partial(
            self._remote.sign_in,
            token,
            code=form.get("code", ""),
            name=name,
            origin=self._browser(request),
        )
        await self._sign_ins.wait(address)
        try:
            ticket = await asyncio.get_running_loop().run_in_executor(self._door, sign_in)
        except _FOR_THE_TEACHER:
            raise
        except UcatError as error:
            status = 429 if isinstance(error, TooSoon) else 200
            return self._sign_in_page(request, problem=str(error), name=name, status=status)
        return self._with_cookie(RedirectResponse("/", 303), f"{ticket.token}.{ticket.sitting}")

    async def _sign_out(self, request: Request) -> Response:
        return self._with_cookie(RedirectResponse("/", 303), secrets.token_hex(32))

    # Sitting

    async def _page(self, request: Request) -> Response:
        view = await self._at_desk(request, self._remote.view)
        return HTMLResponse(pages.of_step(self._title, view))

    async def _submit(self, request: Request) -> Response:
        form = await _form(request)
        stamp, given = form.get("step", ""), form.get("answer", "")
        view = await self._at_desk(request, self._remote.submit, stamp, given)
        if view.problem and view.stamp == stamp:
            return HTMLResponse(pages.of_step(self._title, view, given))
        # A redirect keeps Back and reload from posting again. The script sees to that itself.
        if form.get("scripted"):
            return HTMLResponse(pages.of_step(self._title, view))
        return RedirectResponse("/", 303)

    async def _pulse(self, request: Request) -> Response:
        """The script says what is chosen, and learns whether its page is still the one to show."""
        form = await _form(request)
        stamp, given = form.get("step", ""), form.get("answer", "")
        try:
            view = await self._at_desk(request, self._remote.select, stamp, given)
        except (Moved, NotHeld):
            return JSONResponse({"current": False, "seconds": None})
        return JSONResponse({"current": view.stamp == stamp, "seconds": view.seconds_left})

    async def _picture(self, request: Request) -> Response:
        stamp, place = request.path_params["stamp"], request.path_params["place"]
        if place not in ("0", "1"):  # the passage's picture, and the question's own
            raise HTTPException(404)

        def read(ticket: Ticket) -> Response:
            data = self._remote.picture(ticket, stamp, int(place))
            return Response(data, media_type=_media_type(data))

        try:
            return await self._at_desk(request, read)
        except (Moved, NotHeld, StaleStep):
            raise HTTPException(404) from None

    async def _static(self, request: Request) -> Response:
        if not (found := pages.static_files().get(request.path_params["name"])):
            raise HTTPException(404)
        data, kind = found
        return Response(data, media_type=kind, headers={"Cache-Control": "max-age=86400"})


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


async def _form(request: Request) -> dict[str, str]:
    try:
        async with asyncio.timeout(_BODY_WAIT):
            form = await request.form(max_files=0, max_fields=8)
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408) from None
    return {name: value for name, value in form.items() if isinstance(value, str)}
