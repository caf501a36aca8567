import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from starlette.exceptions import HTTPException

from tests.browsers import Browser, graded_test, served, stamp_in
from tests.kinds import course_of_every_kind, png
from tests.sitting import answer
from tests.support import FakeClock, leaks, make_bank, write_bank
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.engine import Engine
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import encryption
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import controls, remote
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.watch import Standing, Watch
from ucat.files.cipher import Keys
from ucat.measurement.posterior import AbilityGrid
from ucat.records import Bank, Ended, Question
from ucat.web.guards import Pace

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.fixture
def course(tmp_path):
    return Course(write_bank(tmp_path))


def eventually(condition):
    for _ in range(1500):
        if found := condition():
            return found
        time.sleep(0.02)
    raise AssertionError("it never happened")


def filed(course):
    return course.read_history().sittings


def choices(course):
    (sitting,) = filed(course)
    return [each.choice for each in sitting.answers]


def test_double_clicks_old_pages_and_two_tabs_count_each_answer_once(course):
    with served(course, length=3) as server, ThreadPoolExecutor(4) as threads:
        ann = Browser(server).load()
        before = dict(ann.client.cookies)
        ann.sign_in("Ann")
        ann.client.cookies.clear()  # the reply to the first click never arrived
        ann.client.headers["Cookie"] = "=".join(*before.items())
        second = ann.client.post(
            "/sign-in", data={"name": "Ann", "code": server.remote.code}, follow_redirects=False
        )
        assert second.status_code == 303
        del ann.client.headers["Cookie"]
        first = ann.load().send().page
        list(threads.map(lambda _: ann.send("2", first), range(4)))
        assert "Question 2" in ann.send("5", first).words
        for wrong in ("", "0", "6", "x", "9" * 5000):
            assert "Question 2" in ann.send(wrong).words
            assert 'role="alert"' in ann.page
        last = ann.send("3").page
        assert "You have finished" in ann.send("4").words
        assert "You have finished" in ann.send("1", last).words
    assert choices(course) == [2, 3, 4]
    assert not filed(course)[0].interruptions


def test_after_a_restart_the_answer_on_its_way_counts_and_no_cookie_is_on_disk(
    tmp_path, passphrase
):
    keys = Keys(passphrase)
    encryption.encrypt(write_bank(tmp_path), tmp_path / "quiz.sec", keys)
    course = Course(tmp_path / "quiz.sec", keys=keys)
    with served(course, length=2, review=True) as server:
        ann, code = Browser(server).sign_in("Ann").send().send("1"), server.remote.code
    with served(course) as server:
        assert server.remote.code == code
        assert "Your answers" in ann.visit(server).send("2").words
        assert "Review 1" in ann.send("1").words
    (cookie,) = ann.client.cookies.jar
    token, sitting = cookie.value.split(".")
    assert not leaks(tmp_path, token, code, remote.Ticket(token=token, sitting=sitting).device)
    with served(course) as server:
        forger = Browser(server)
        forger.client.headers["Cookie"] = f"{cookie.name}={'0' * 64}.{sitting}"
        assert "Ann" not in forger.load().words
        assert "You have finished" in ann.visit(server).send("4").send().words
    assert choices(course) == [4, 2]


def test_a_sitting_moves_to_another_device_and_to_the_terminal(course):
    test, (code, _) = graded_test(course, ["Ann Li", "Ben Oz"], length=4, shuffle=False)
    with served(course, test) as server:
        phone = Browser(server).sign_in(code=code.lower()).send().send("1")
        tablet = Browser(server).sign_in(code=code)
        assert "Welcome back, Ann Li" in tablet.words
        assert "Ben" not in tablet.page
        assert "moved to another device" in phone.send("5").words
        tablet.send().send("2")
        room = Room(course, test.settings, test=test)
        live = room.begin(room.entrance.sign_in(code))
        assert "moved to another device" in tablet.send("5").words
        answer(live, 3)
        ann = Watch(course, "Exam").look()[0]
        assert (ann.standing, ann.answered, ann.moves) == (Standing.WORKING, 3, 2)
        live.release()
        assert "You have finished" in phone.sign_in(code=code).send().send("4").words
        assert "already taken" in tablet.sign_in(code=code).words
    assert choices(course) == [1, 2, 3, 4]


def test_a_name_alone_takes_over_nobodys_sitting(course):
    with served(course) as server:
        ann = Browser(server).sign_in("Ann")
        own_code = re.search(r'<b class="code">(\w+)', ann.page)[1]
        ann.send()
        other = Browser(server)
        assert "isn't right" in other.sign_in("Ben", own_code).words
        assert "already begun as Ann" in other.sign_in("ann").words
        assert "Question 2" in ann.send("1").words
    with served(course) as server:
        assert "already begun as Ann" in other.visit(server).sign_in("Ann").words
        assert Watch(course).look()[0].moving_code == own_code
        assert "with 1 answer saved" in other.sign_in("Ann", own_code).words


def test_time_runs_out_with_no_request_and_what_was_chosen_counts(course):
    clock = FakeClock()
    with served(course, clock=clock, time_limit=1) as server:
        ann = Browser(server).sign_in("Ann").send()
        clock.time = 45
        pulse = ann.client.post("/pulse", data={"step": stamp_in(ann.page), "answer": "3"})
        assert pulse.json() == {"current": True, "seconds": 15}
        clock.time = 61
        assert eventually(lambda: filed(course))[0].ended is Ended.TIME
        assert "Time is up" in ann.send("1").words
    assert choices(course) == [3]


def test_signing_out_and_in_again_stops_no_clock(course):
    test, (code,) = graded_test(course, ["Ann Li"], time_limit=1)
    clock = FakeClock()
    with served(course, test, clock=clock) as server:
        ann = Browser(server).sign_in(code=code).send()
        assert "Ann" not in ann.post("/sign-out").words
        clock.time = 20
        assert "40 seconds left" in ann.sign_in(code=code).words
        clock.time = 50
        assert "10 seconds left" in ann.load().words


def test_the_teacher_pauses_and_ends_it(course):
    with served(course) as server:
        ann = Browser(server).sign_in("Ann").send().send("1")
        (sitting,) = server.remote.sittings()
        controls.pause(course, sitting)
        eventually(lambda: "paused" in ann.load().words)
        assert "Puzzle" not in ann.send().words
        controls.end(course, sitting)
        eventually(lambda: "ended early" in ann.load().words)


def test_a_page_is_the_same_whatever_the_key_difficulty_and_identifier(tmp_path):
    pages = []
    for n in (1, 2):
        question = Question(7000 + n, "Which?", ("Ay", "Bee"), n, 100.0 + n, explanation=f"As {n}")
        with served(Course(write_bank(tmp_path / str(n), Bank((question,))))) as server:
            page = Browser(server).sign_in("Ann").send().page
            pages.append(page.replace(stamp_in(page), ""))
    assert pages[0] == pages[1]


def test_a_picture_goes_only_to_whoever_is_being_asked_it(tmp_path):
    with served(course_of_every_kind(tmp_path), length=6) as server:
        ann, ben = (Browser(server).sign_in(name).send() for name in ("Ann", "Ben"))
        while "Colour?" not in ann.words:
            ann.send("1")
        address = re.search(r'<img src="([^"]+)" alt="A brick', ann.page)[1]
        picture = ann.client.get(address)
        assert (picture.content, picture.headers["content-type"]) == (png(), "image/png")
        for other in (ben, Browser(server)):
            assert other.client.get(address).status_code == 404
        assert ann.client.get(address[:-1] + "1").status_code == 404
        assert ann.send("1").client.get(address).status_code == 404


def test_users_text_stays_text(tmp_path):
    nasty = '"><script>{{ 7*7 }}</script>'
    bank = make_bank(1)
    question = replace(bank[1], text=nasty, options=(nasty, "b"), explanation=nasty)
    course = Course(write_bank(tmp_path, Bank((question,))))
    with served(course, practice=True, review=True, feedback="answers") as server:
        ann = Browser(server).sign_in(nasty, "wrong")
        pages = [ann.page, ann.sign_in(nasty).page]
        pages += [ann.send(given).page for given in ("", "1", "", "1", "", "")]
    assert "You have finished" in ann.words
    for page in pages:
        assert "&lt;script&gt;{{ 7*7 }}" in page
        assert "<script>" not in page


def test_origin_size_and_policy(course):
    with served(course) as server:
        ann = Browser(server).sign_in("Ann").send()
        form = {"step": stamp_in(ann.page), "answer": "1"}
        for source in ("http://elsewhere.test", "null", "http://127.0.0.1:1", "http://["):
            assert ann.client.post("/", data=form, headers={"Origin": source}).status_code == 403
        assert ann.client.post("/", data=form | {"answer": "1" * 20_000}).status_code == 413
        assert ann.client.post("/", files={"answer": b"1"}).status_code == 400
        assert "Question 1" in ann.load().words
        for path, status in (("/", 200), ("/teacher", 404), ("/static/site.py", 404)):
            reply = ann.client.get(path)
            assert reply.status_code == status
            assert reply.headers["content-security-policy"].startswith("default-src 'none'")
        assert "HttpOnly" in Browser(server).client.get("/").headers["set-cookie"]
        assert not server.remote.trouble
    with socket.socket() as caller:
        assert caller.connect_ex(("127.0.0.1", ann.client.base_url.port))


def test_wrong_codes_slow_only_their_own_browser(course):
    test, (code,) = graded_test(course, ["Ann Li"])
    with served(course, test, clock=FakeClock()) as server:
        guesser = Browser(server)
        for _ in range(3):
            assert "isn't right" in guesser.sign_in(code="AAAAAA").words
        assert "Wait 1 second" in guesser.sign_in(code=code).words
        assert "Welcome, Ann Li" in Browser(server).sign_in(code=code).words


def test_a_flood_waits_and_is_then_refused_while_others_pass():
    pace = Pace(a_second=1, burst=2, clock=lambda: 0.0)
    assert [pace.take("flood") for _ in range(12)] == [0, 0, *range(1, 11)]
    with pytest.raises(HTTPException, match="429"):
        pace.take("flood")
    assert pace.take("other") == 0


def test_a_full_disk_keeps_the_answer_on_the_page_and_tells_only_the_teacher_why(
    course, monkeypatch
):
    def full(path, _):
        raise OSError(28, "No space left on device", str(path))

    with served(course, length=1) as server:
        ann = Browser(server).sign_in("Ann").send()
        with monkeypatch.context() as patch:
            patch.setattr("ucat.files.disk.append", full)
            assert "isn't saved yet" in ann.send("2").words
        assert 'value="2" required checked' in ann.page
        assert "No space" in server.remote.trouble
        assert "journal" not in ann.page
        ann.send("2")
    assert choices(course) == [2]


def test_only_so_many_sittings_are_held_and_the_rest_carry_on(course, monkeypatch):
    monkeypatch.setattr(remote, "MOST_HELD", 2)
    with served(course) as server:
        browsers = [Browser(server).sign_in(name).send() for name in ("Ann", "Ben", "Cy")]
        assert all("Question 2" in each.send("1").words for each in browsers)
        assert len(server.remote.sittings()) == 2
        monkeypatch.setattr(remote, "_SILENCE", 0)
        eventually(lambda: not server.remote.sittings())


def test_students_with_starts_of_their_own_share_a_few_grids():
    arrays, design = BankArrays.of(make_bank()), Settings().override(start_from_last=True).design
    for hundredths in range(-300, 300, 7):
        Engine(arrays, design, [1], start=[hundredths / 100])
    tables = arrays.under(design).shared()
    assert 1 <= sum(isinstance(each, AbilityGrid) for each in tables) <= 5
