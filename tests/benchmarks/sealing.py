"""What seals cost: 200 students at once on an encrypted bank, and a long history.

The same course is timed with its seals and without them, in CPU time.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from tests.sitting import answer
from tests.support import make_bank, make_sitting, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import encryption
from ucat.classroom.course.protection.sealing import Seals
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.files.cipher import Keys

STUDENTS, LENGTH, LONG_HISTORY = 200, 10, 20_000
KEYS, SETTINGS = Keys("four plain words"), Settings().override(length=LENGTH)


def encrypted_course(folder):
    encryption.encrypt(write_bank(folder, make_bank(100)), folder / "quiz.sec", KEYS)
    return Course(folder / "quiz.sec", keys=KEYS)


def milliseconds_each(job, items):
    start = time.process_time()
    results = [job(item) for item in items]
    return (time.process_time() - start) * 1000 / len(items), results


def class_at_once(folder):
    room = Room(encrypted_course(folder), SETTINGS, seed=1)
    room.begin("Warm up").discard()
    begin, sittings = milliseconds_each(room.begin, [f"Student {n}" for n in range(STUDENTS)])
    answering, _ = milliseconds_each(lambda live: answer(live, 1), sittings * LENGTH)
    filing, _ = milliseconds_each(lambda live: live.file(), sittings)
    return {"begin": begin, "answer": answering, "file": filing}


def first_question(folder, sittings):
    course = encrypted_course(folder)
    one = make_sitting(course.bank, "Earlier", dict.fromkeys(range(1, LENGTH + 1), 1))
    course.add_sittings(replace(one, id=f"{n:016x}") for n in range(sittings))

    def start(name):
        Room(Course(course.path, keys=KEYS), SETTINGS).begin(name).discard()

    return milliseconds_each(start, [f"Student {n}" for n in range(30)])[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        with patch.object(Seals, "establish"):
            bare = class_at_once(root / "bare")
        for step, sealed in class_at_once(root / "sealed").items():
            print(f"{step}: {sealed:.2f} ms, {sealed / bare[step]:.2f} times that without seals")
        short, long = (first_question(root / str(n), n) for n in (10, LONG_HISTORY))
        print(f"First question: {long:.1f} ms, {long / short:.2f} times that after 10 sittings")
