"""200 students signing in to an encrypted bank, and the room's look at them, as a history grows."""

import statistics
import tempfile
import time
from pathlib import Path

from tests.sitting import answer
from tests.support import make_bank, make_sitting, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan import purposes
from ucat.classroom.course.plan.enrolling import enrol
from ucat.classroom.course.plan.plan import Purpose
from ucat.classroom.course.protection import encryption
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.watch import Watch
from ucat.files.cipher import Keys
from ucat.files.tables.class_list import class_list_in

STUDENTS = 200


def cpu_ms(job):
    start = time.process_time()
    result = job()
    return 1000 * (time.process_time() - start), result


def measure(folder, earlier):
    bank, keys = make_bank(200), Keys("four plain words")
    encryption.encrypt(write_bank(folder, bank), folder / "quiz.sec", keys)
    course = Course(folder / "quiz.sec", keys=keys)
    enrol(course, "All", class_list_in("\n".join(f"Pupil {n}" for n in range(STUDENTS))))
    students, choices = course.plan().students, dict.fromkeys(range(1, 21), 1)
    course.add_sittings(
        make_sitting(bank, "Pupil", choices, id=f"{n:x}", student_id=students[n % STUDENTS].id)
        for n in range(earlier)
    )
    settings = purposes.settings_for(Purpose.GRADED, bank)
    test = purposes.add_test(course, "Exam", Purpose.GRADED, ["All"], settings)
    room = Room(course, settings, test=test)
    begun = [
        cpu_ms(lambda each=each: room.begin(room.entrance.sign_in(each.code))) for each in students
    ]
    watch = Watch(course, "Exam")
    first_look = cpu_ms(watch.look)[0]
    for _, live in begun[:80]:  # as many as answer in 2 seconds, at one answer every 5
        answer(live, 1)
    times = [ms for ms, _ in begun]
    first, last = statistics.median(times[:20]), statistics.median(times[-20:])
    print(
        f"{earlier:,} earlier sittings, in ms of CPU. Signing in: {first:.1f} "
        f"for the first 20, {last:.1f} for the last. "
        f"The room: {first_look:.0f} at first, then {cpu_ms(watch.look)[0]:.0f}."
    )


if __name__ == "__main__":
    for sittings in (0, 6000):
        with tempfile.TemporaryDirectory() as name:
            measure(Path(name), sittings)
