"""`ucat serve`."""

import signal
from contextlib import suppress

from ucat.classroom.course.protection import integrity
from ucat.classroom.sitting.remote import RemoteRoom
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.showing import Shows
from ucat.cli import arguments
from ucat.cli.chosen import settings_to_give
from ucat.cli.common import has_terminal, say, warn
from ucat.cli.opening import open_course
from ucat.cli.options import DesignOptions
from ucat.web.addresses import NOBODY_CONNECTS
from ucat.web.server import Server


def serve(given: arguments.Serve, options: DesignOptions) -> None:
    course = open_course(given.bank, given.history, writing=True)
    integrity.require_sound(course)  # first: lost settings would show as a test that doesn't exist
    test = course.plan().test_named(given.test) if given.test else None
    settings = settings_to_give(options, course, test)
    room = Room(course, settings, given.seed, shows=Shows.PICTURES, test=test)
    for line in [*integrity.warnings(course), *(each.text for each in room.warnings())]:
        warn(line)
    with Server(RemoteRoom(room), given.host, given.port) as server:
        if has_terminal() and not given.plain:
            _on_screen(server)
        else:
            _in_lines(server)


def _on_screen(server: Server) -> None:
    from ucat.tui.app import UcatApp  # slow to load
    from ucat.tui.teacher import screens

    UcatApp(lambda: screens.ServingScreen(server)).run_or_raise()


def _in_lines(server: Server) -> None:
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        say(f"Students open {' or '.join(server.urls)}")
        code = server.remote.code
        say(f"Room code: {code}" if code else "Each types the code on their slip.")
        say(f"{NOBODY_CONNECTS}\nCtrl+C closes the room.")
        for trouble in server.troubles():
            warn(trouble)
    signal.signal(signal.SIGTERM, before)
