"""A bank as overlapping parts, for sites that shouldn't each hold all of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.dealing import deal, percent_gap
from ucat.adaptive.design.feasibility import check_design, reasons_against
from ucat.classroom.course import paths
from ucat.classroom.course.course import Course
from ucat.classroom.course.inventory import bank_files
from ucat.classroom.course.plan.file import plan_to_toml
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.protection.sealing import Seals
from ucat.errors import UcatError, UsageError
from ucat.files import disk, storage
from ucat.files.bank.file import BankFile
from ucat.files.bank.pictures import PictureFile
from ucat.files.cipher import Keys
from ucat.measurement.models import Bools
from ucat.records import Bank
from ucat.text import count

MAX_SITES = 20
_LEAST_QUESTIONS = 20  # in a part: with fewer, everyone there would be asked nearly all of them
_LEAST_SHARED = 8  # of a part's questions, to link it to the others


@dataclass(frozen=True, kw_only=True)
class Split:
    parts: dict[str, Bank]  # by the site's name
    shared: dict[str, int]  # each part's scored questions that another has too
    percent_gap: float

    def lines(self) -> list[str]:
        sizes = [
            f"{name}: {count(len(part), 'question')}, {self.shared[name]:,} of them shared."
            for name, part in self.parts.items()
        ]
        points = math.ceil(10 * self.percent_gap) / 10
        gap = (
            f"By today's difficulties, a percent at any site is within {points:.1f} "
            "points of the whole bank's."
        )
        return [*sizes, gap]


def plan_split(course: Course, sites: int) -> Split:
    """Writes nothing. Raises UcatError if the parts couldn't give the bank's tests."""
    if not 2 <= sites <= MAX_SITES:
        raise UsageError(f"A bank can be split among 2 to {MAX_SITES} sites.")
    course.require_questions()
    integrity.require_sound(course)
    bank = course.bank
    if bank.site:
        raise UcatError(f"{course.path}: this is {bank.site}'s part. Split the whole bank.")
    arrays = BankArrays.of(bank)
    check_design(course.settings().design, arrays)
    dealt = deal(arrays, sites)
    scored = dealt[arrays.scored]
    shared = scored[scored.sum(axis=1) > 1].sum(axis=0).tolist()
    names = [f"site-{number}" for number in range(1, sites + 1)]
    parts = {
        name: replace(
            bank,
            title=f"{course.title}, {name.replace('-', ' ')}\nSite: {name}",
            questions=tuple(compress(bank, hand)),
        )
        for name, hand in zip(names, dealt.T, strict=True)
    }
    if lack := _lack_of(scored, shared) or _unfit_test(course, parts):
        raise UcatError(f"{course.path}: this bank is too small for {sites} sites. {lack}")
    return Split(
        parts=parts,
        shared=dict(zip(names, shared, strict=True)),
        percent_gap=percent_gap(arrays, dealt),
    )


def _lack_of(scored: Bools, shared: list[int]) -> str:
    """`scored` is questions × sites."""
    questions, sites = scored.shape
    if (fewest := int(scored.sum(axis=0).min())) < _LEAST_QUESTIONS:
        needed = max(_LEAST_QUESTIONS * max(sites, 3) // 2, questions + 1)
        fewer = ", or use fewer sites" if sites > 3 else ""
        return (
            f"A site would have {count(fewest, 'question')}, and needs {_LEAST_QUESTIONS}. "
            f"Bring the bank to {needed:,} questions or more{fewer}."
        )
    if min(shared) < _LEAST_SHARED or not _are_joined(scored):
        return "They would share too few questions to be compared. Add questions or passages."
    if scored.all(axis=0).any():
        return "A passage stays whole, so a site would get every question. Add passages."
    return ""


def _are_joined(dealt: Bools) -> bool:
    """Whether shared questions lead from every site to every other."""
    neighbours = dealt.T @ dealt
    reached = neighbours[0]
    for _ in neighbours:
        reached = reached @ neighbours
    return bool(reached.all())


def _unfit_test(course: Course, parts: dict[str, Bank]) -> str:
    plan = course.plan()
    tests = {"the test": plan.settings}
    tests |= {f"'{test.name}'": test.settings for test in plan.tests if not test.closed}
    for name, part in parts.items():
        arrays = BankArrays.of(part)
        for test, settings in tests.items():
            if reasons := reasons_against(settings.design, arrays):
                return f"The part for {name} couldn't give {test}. {reasons[0]}"
    return ""


def check_folder(course: Course, split: Split, folder: Path) -> list[Path]:
    """Where each part would go. An earlier split is never replaced: it may have results."""
    if folder.exists() and not folder.is_dir():
        raise UcatError(f"{folder}: this is a file. Name a folder for the parts.")
    suffix = paths.ENCRYPTED_SUFFIX if course.encrypted else paths.PLAIN_SUFFIX
    targets = [folder / f"{name}{suffix}" for name in split.parts]
    for target in targets:
        taken = [paths.plain_name(target), paths.encrypted_name(target)]
        taken += (file.path for file in bank_files(target, encrypted=course.encrypted))
        if found := next(filter(Path.exists, [*taken, *paths.default_histories(target)]), None):
            raise UcatError(f"{found}: an earlier split is here. Name another folder.")
    return targets


def write_parts(course: Course, split: Split, folder: Path, keys: Sequence[Keys | None]) -> str:
    """`keys` has an entry for each part. Returns what to tell the teacher."""
    targets = check_folder(course, split, folder)
    try:
        for target, part, own in zip(targets, split.parts.values(), keys, strict=True):
            _write_part(course, part, target, own)
    except BaseException:
        for target in targets:
            for file in bank_files(target, encrypted=course.encrypted):
                disk.remove(file.path)
        raise
    said = f"Give each site the files with its name, from {folder}."
    if course.plan().roster.students:
        said += " They name no student, so add each site's own classes to its part."
    return f"{said} Afterwards, merge their histories into this bank's, and recalibrate."


def _write_part(course: Course, part: Bank, path: Path, keys: Keys | None) -> None:
    """The bank goes last, so that a part that is there is whole."""
    PictureFile.beside(path, keys).add(map(course.pictures.loaded, part.pictures))
    if course.has_settings:
        settings = paths.settings_of(path, encrypted=keys is not None)
        # No site may read another's names and codes.
        storage.write(settings, plan_to_toml(course.plan().without_people()).encode(), keys)
    BankFile.create(path, part, keys)
    if keys and (course.has_settings or part.pictures):
        # Or deleting the settings would switch the test's rules off unnoticed.
        Seals(path, keys).establish()
