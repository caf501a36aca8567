"""A page for each student's parents: plain words, a picture, no keys and no other child."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ucat.classroom.course.plan.classes import labelled
from ucat.classroom.display import html
from ucat.classroom.reports.exports.gradebook import make_gradebook
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.students import SittingRow
from ucat.classroom.reports.statistics.topics import student_topics
from ucat.classroom.reports.words import percent_text
from ucat.errors import UcatError
from ucat.progress import Progress, silent
from ucat.records import Ended, Sitting
from ucat.units import whole

_MOST_TESTS = 10  # which fit on one sheet


@dataclass(frozen=True, kw_only=True)
class Result:
    test: str
    day: str
    percent: int
    grade: str
    on_paper: bool


@dataclass(frozen=True, kw_only=True)
class ParentsPage:
    name: str
    class_name: str
    file_name: str
    lines: list[str]
    results: list[Result]  # oldest first


def make_pages(report: Report) -> list[ParentsPage]:
    """Absent students have one too."""
    pages = []
    classes = report.scope.plan.roster.classes.values()
    in_class = {each.id: name for members in classes for name, each in labelled(members).items()}
    used: Counter[str] = Counter()
    for line in make_gradebook(report).lines:
        student = line.student
        rows = report.by_student.get(line.key, [])
        stem = re.sub(r"\W+", "-", f"{student.class_name} {student.name}").strip("-")[:60]
        used[stem.casefold()] += 1
        if used[stem.casefold()] > 1:
            stem += f"_{used[stem.casefold()]}"
        marked = [row for row in rows if report.sittings.has_mark[row.index]]
        career = _up_to(report, marked[-1]) if marked else []
        pages.append(
            ParentsPage(
                name=in_class.get(student.id, student.name),
                class_name=student.class_name,
                file_name=f"{stem or 'student'}.html",
                lines=_lines(report, marked[-1], career) if marked else [_no_mark(report, rows)],
                results=[_result(report.careers.sittings[n]) for n in career[-_MOST_TESTS:]],
            )
        )
    if not pages:
        raise UcatError("There are no students to write pages for yet.")
    return pages


def _up_to(report: Report, row: SittingRow) -> list[int]:
    """The student's last attempt at each test, ending with this one: indices in the careers."""
    tests, own = report.careers.sittings.column("test"), int(report.in_careers[row.index])
    latest: dict[str | int, int] = {}
    for index in report.careers.of(own) or [own]:
        test = tests[index] or index
        latest.pop(test, None)
        latest[test] = index
        if index == own:
            break
    return list(latest.values())


def _lines(report: Report, row: SittingRow, career: list[int]) -> list[str]:
    sitting, careers = row.sitting, report.careers
    lines = [f"{sitting.name} scored {percent_text(sitting.latest_percent)} in {_named(sitting)}."]
    if sitting.decision:
        lines[0] += f" Result: {sitting.decision}."
    if len(career) > 1 and (growth := careers.growth(career[-2], career[-1])):
        last_time = _named(careers.sittings[career[-2]])
        if growth.clear:
            verdict = "a clear step up from" if growth.size > 0 else "clearly lower than"
            lines.append(f"That is {verdict} {last_time}.")
        else:
            lines.append(
                f"The difference from {last_time} is small enough to be chance, "
                "as marks vary a little from one day to the next."
            )
    overall = careers.growth(career[0], career[-1]) if len(career) > 2 else None
    if overall and overall.clear and overall.size > 0:
        lines.append(f"Since {_named(careers.sittings[career[0]])}, there has been clear progress.")
    topics = student_topics(report.analysis, row.index)
    for side, words in ((1, "Going especially well"), (-1, "Worth more practice")):
        if names := [each.topic for each in topics if each.side == side]:
            lines.append(f"{words}: {', '.join(names)}.")
    return lines


def _no_mark(report: Report, rows: list[SittingRow]) -> str:
    test = f"“{report.scope.test}”" if report.scope.test else "a test"
    if not rows:
        return f"There is no mark, as your child has not taken {test} yet."
    if all(row.practice for row in rows):
        return "Your child has taken part in practice, which gives no mark."
    return f"Your child began {test}, but there is no mark for it yet."


def _named(sitting: Sitting) -> str:
    test = f"“{sitting.test}”" if sitting.test else "the test"
    return f"{test} on {_day(sitting)}" if sitting.date else test


def _day(sitting: Sitting) -> str:
    return f"{sitting.date.day} {sitting.date:%b %Y}" if sitting.date else ""


def _result(sitting: Sitting) -> Result:
    return Result(
        test=sitting.test or "Test",
        day=_day(sitting),
        percent=whole(sitting.latest_percent or 0),
        grade=sitting.decision,
        on_paper=sitting.ended is Ended.PAPER,
    )


def is_one_file(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def files_for(path: Path, pages: list[ParentsPage]) -> dict[Path, list[ParentsPage]]:
    """One file to print, a sheet for each student; or a folder of files, to send one by one."""
    return {path: pages} if is_one_file(path) else {path / page.file_name: [page] for page in pages}


def write_pages(
    files: dict[Path, list[ParentsPage]], title: str, progress: Progress = silent
) -> None:
    for done, (path, pages) in enumerate(files.items()):
        progress(done / len(files))
        html.write(path, "parents.html", title=title, pages=pages)
