"""From an answer to the next page, with 200 students who each answer every 5 seconds.

The same students post to a bare Starlette handler that syncs one line, halfway between their
answers, so both meet the same machine. With `screen`, the teacher's screen runs beside the server.
"""

import asyncio
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.browsers import stamp_in
from tests.crowd import PASSPHRASE, Client, encrypted_class, listening, serving

STUDENTS, EVERY, ROUNDS = 200, 5.0, 6
ITSELF = ("-m", "tests.benchmarks.serving_latency")


def bare(path):
    import uvicorn
    from starlette.applications import Starlette
    from starlette.concurrency import run_in_threadpool
    from starlette.responses import HTMLResponse
    from starlette.routing import Route

    from ucat.web.addresses import listen

    def sync(line):
        with Path(path).open("ab", buffering=0) as file:
            file.write(line)
            os.fsync(file.fileno())

    async def handle(request):
        await run_in_threadpool(sync, f"{dict(await request.form())}\n".encode())
        return HTMLResponse("<p>Saved.</p>")

    listener = listen("127.0.0.1", 0)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    app = Starlette(routes=[Route("/", handle, methods=["POST"])])
    uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_keep_alive=60)).run([listener])


async def with_screen(path):
    """Prints how long each press of a key took to be handled, until it is killed."""
    from textual.events import Key

    from ucat.classroom.course.course import Course
    from ucat.classroom.sitting.remote import RemoteRoom
    from ucat.classroom.sitting.room import Room
    from ucat.cli.main import prepare_process
    from ucat.files.cipher import Keys
    from ucat.tui.app import UcatApp
    from ucat.tui.teacher.serving import ServingScreen
    from ucat.web.server import Server

    prepare_process()  # as the command does, before it opens the menu
    course = Course(Path(path), keys=Keys(PASSPHRASE))
    test = course.plan().test_named("Exam")
    with Server(RemoteRoom(Room(course, test.settings, test=test)), "127.0.0.1", 0) as server:
        async with UcatApp(lambda: ServingScreen(server)).run_test() as pilot:
            await pilot.press("n")
            print(server.urls[0], file=sys.__stdout__, flush=True)
            for _ in range(600):
                due = time.perf_counter() + 0.5
                await asyncio.sleep(0.5)
                drawn = asyncio.Event()
                pilot.app.post_message(Key("down", None))
                pilot.app.call_after_refresh(drawn.set)
                await drawn.wait()
                print("key", time.perf_counter() - due, file=sys.__stdout__, flush=True)


async def student(number, client, page, bare_port, times):
    """Every other one has scripts, and so a pulse. The rest follow a redirect."""
    scripted, other = number % 2 == 0, Client(bare_port)
    await other.ask(step="first")
    start = time.perf_counter() + EVERY * number / STUDENTS

    async def timed(name, due, asked, **form):
        await asyncio.sleep(start + due * EVERY - time.perf_counter())
        sent = time.perf_counter()
        reply = await asked.ask(**form)
        times.setdefault(name, []).append(time.perf_counter() - sent)
        return reply

    half_a_gap = 0.5 / STUDENTS
    for turn in range(ROUNDS):
        form = {"step": stamp_in(page), "answer": 1 + (number + turn) % 5}
        how = "with scripts" if scripted else "without"
        page = await timed(how, turn, client, **form, scripted="1" if scripted else "")
        assert f"Question {turn + 2}<" in page
        if scripted:
            await timed(
                "pulse", turn + 0.25 + 1.5 * half_a_gap, client, path="/pulse", step=stamp_in(page)
            )
        await timed("bare", turn + 0.5 + half_a_gap, other, **form)


async def measure(folder, screen):
    course, codes = encrypted_class(folder, STUDENTS, length=30)
    server = listening(*ITSELF, "with-screen", course.path) if screen else serving(course)
    async with (
        server as (process, port),
        listening(*ITSELF, "bare", folder / "lines") as (_, other),
    ):
        clients, times = [Client(port) for _ in codes], {}
        pages = await asyncio.gather(*map(Client.sign_in, clients, codes))
        pages = [await each.ask(step=stamp_in(p)) for each, p in zip(clients, pages, strict=True)]
        await asyncio.sleep(2)
        await asyncio.gather(
            *(student(n, clients[n], pages[n], other, times) for n in range(STUDENTS))
        )
        status = Path(f"/proc/{process.pid}/status").read_text()
    if keys := re.findall(rb"key (\S+)", await process.stdout.read()):
        times["a key on the screen"] = [float(each) for each in keys[-int(2 * EVERY * ROUNDS) :]]
    times["all answers"] = times["with scripts"] + times["without"]
    bare_95th = np.percentile(times["bare"], 95)
    for name, each in sorted(times.items()):
        median, high = np.percentile(each, [50, 95])
        figures = f"median {1000 * median:5.1f} ms, 95th {1000 * high:6.1f} ms"
        print(f"{name:20} {figures}, {high / bare_95th:.1f}×")
    print(f"Peak memory: {int(re.search(r'VmHWM:.(.*) kB', status)[1]) / 1024:.0f} MB")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["bare", path]:
            bare(path)
        case ["with-screen", path]:
            asyncio.run(with_screen(path))
        case words:
            with tempfile.TemporaryDirectory() as name:
                asyncio.run(asyncio.wait_for(measure(Path(name), "screen" in words), 300))
