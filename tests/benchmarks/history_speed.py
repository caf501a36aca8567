"""Reading and amending a history, in processor time, against reading it block by block.

python -m tests.benchmarks.history_speed [SITTINGS QUESTIONS]
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.synthetic import synthetic
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection.conversion import encrypt_history
from ucat.classroom.results.load import load_results
from ucat.files.cipher import Keys
from ucat.files.history.blocks import format_sitting
from ucat.files.history.file import HistoryFile
from ucat.files.history.index import read_index


def timed(job):
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def measure(course):
    history = course.history
    by_block, whole = timed(history.read)
    print(f"  block by block: {by_block:.2f} s")

    def show(label, job):
        seconds, result = timed(job)
        print(f"  {label}: {seconds / by_block:.2f} of that ({seconds:.2f} s)", flush=True)
        return result

    revised = {sitting.id: {"revised": sitting.measure} for sitting in whole.sittings}
    added = format_sitting(replace(whole.sittings[0], id="added"), course.bank)
    del whole
    show("with no cache, making it", lambda: load_results(course))
    show("with the cache", lambda: load_results(course))
    show("the sign-in index, from the cache", lambda: read_index(history))
    with history.locked():
        history.append(added)
    show("after one more sitting", lambda: load_results(course))
    show("revising every measure", lambda: course.save(amendments=revised))
    show("results and the index after that", lambda: (load_results(course), read_index(history)))


def main(sittings=10_000, questions=500):
    data = synthetic(sittings, questions)
    for keys in (None, Keys("four plain words")):
        with tempfile.TemporaryDirectory() as name:
            bank, history = data.write(Path(name))
            if keys:
                encrypt_history(HistoryFile(history, keys), replacing=None)
            print(f"{sittings:,} sittings, {'encrypted' if keys else 'plain'}")
            measure(Course(bank, history, keys))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
