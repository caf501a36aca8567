"""A served room on 127.0.0.1, and a browser with no scripts that fills in its forms."""

import html
import re
from contextlib import contextmanager

import httpx

from ucat.classroom.course.plan import purposes
from ucat.classroom.course.plan.enrolling import enrol
from ucat.classroom.course.plan.plan import Purpose
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.remote import RemoteRoom
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.showing import Shows
from ucat.files.tables.class_list import class_list_in
from ucat.web.server import Server


@contextmanager
def served(course, test=None, *, seed=1, port=0, clock=None, **overrides):
    settings = (test.settings if test else Settings()).override(**overrides)
    room = Room(course, settings, seed, clock, shows=Shows.PICTURES, test=test)
    with Server(RemoteRoom(room), "127.0.0.1", port) as server:
        yield server


def graded_test(course, names, **overrides):
    """Returns the test, and the students' codes."""
    enrol(course, "8A", class_list_in("\n".join(names)))
    settings = purposes.settings_for(Purpose.GRADED, course.bank).override(**overrides)
    test = purposes.add_test(course, "Exam", Purpose.GRADED, ["8A"], settings)
    codes = {student.name: student.code for student in course.plan().students}
    return test, [codes[name] for name in names]


def stamp_in(page):
    return re.search(r'name="step" value="(\w+)"', page)[1]


def words_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


class Browser:
    def __init__(self, server):
        self.client = httpx.Client(follow_redirects=True, trust_env=False, timeout=60, verify=False)
        self.visit(server)

    def visit(self, server):
        self.client.base_url, self._room_code = server.urls[0], server.remote.code
        return self

    def load(self):
        self.page = self.client.get("/").text
        return self

    def post(self, path, **fields):
        self.page = self.client.post(path, data=fields).text
        return self

    def sign_in(self, name="", code=""):
        return self.load().post("/sign-in", name=name, code=code or self._room_code)

    def send(self, answer="", page=""):
        return self.post("/", step=stamp_in(page or self.page), answer=answer)

    @property
    def words(self):
        return words_of(self.page)
