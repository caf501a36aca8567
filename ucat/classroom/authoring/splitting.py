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
from ucat.classroom.course.plan.plan import Plan
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.protection.sealing import Seals
from ucat.classroom.sitting.bank_states import BankState
from ucat.classroom.sitting.elsewhere import Elsewhere
from ucat.classroom.sitting.openings import exposure
from ucat.classroom.sitting.seats import Seats
from ucat.classroom.sitting.sharing import Ids, Sharing, secret_designs
from ucat.errors import UcatError, UsageError
from ucat.files import disk, storage
from ucat.files.bank.file import BankFile
from ucat.files.bank.pictures import PictureFile
from ucat.files.cipher import Keys
from ucat.files.history.index import read_index
from ucat.measurement.models import Bools
from ucat.records import Bank
from ucat.text import count

MAX_SITES = 20
_LEAST_QUESTIONS = 20  # in a part: with fewer, everyone there would be asked nearly all of them
_LEAST_SHARED = 8  # of a part's questions, to link it to the others


@dataclass(frozen=True, kw_only=True)
class Split:
    parts: dict[str, Bank]  # by the site's name
    practice: Ids  # the same questions wherever they are, so that no test anywhere asks them
    percent_gap: float

    @property
    def summary(self) -> str:
        fewest, *_, most = sorted(map(len, self.parts.values()))
        size = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        practice = "If anyone will practise, here or at a site, set that first and split again."
        if self.practice:
            practice = (
                "Here and at every site, practice keeps to the same "
                f"{count(len(self.practice), 'question')}, and other tests keep off them."
            )
        return (
            f"Each of the {len(self.parts)} parts has {size} questions. By today's difficulties, "
            f"its percents are within {math.ceil(10 * self.percent_gap) / 10:.1f} points of the "
            f"whole bank's. {practice}"
        )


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
    names = [f"site-{number}" for number in range(1, sites + 1)]
    parts = {
        name: replace(
            bank,
            title=f"{course.title}, {name.replace('-', ' ')}\nSite: {name}",
            questions=tuple(compress(bank, hand)),
        )
        for name, hand in zip(names, dealt.T, strict=True)
    }
    practice = _practice_questions(course, parts)
    if lack := _lack_of(dealt[arrays.scored]) or _unfit_test(course, parts, practice):
        raise UcatError(f"{course.path}: this bank is too small for {sites} sites. {lack}")
    return Split(
        parts=parts,
        practice=practice,
        percent_gap=percent_gap(arrays, dealt),
    )


def _practice_questions(course: Course, parts: dict[str, Bank]) -> Ids:
    so_far = exposure(Seats().taken(course.history), read_index(course.history), Elsewhere(course))
    held = [part.position.keys() for part in parts.values()]
    return Sharing(BankState(course.bank)).practice_at_sites(course.plan(), so_far, held)


def _lack_of(scored: Bools) -> str:
    """`scored` is questions × sites."""
    questions, sites = scored.shape
    if (fewest := int(scored.sum(axis=0).min())) < _LEAST_QUESTIONS:
        needed = max(_LEAST_QUESTIONS * max(sites, 3) // 2, questions + 1)
        fewer = ", or use fewer sites" if sites > 3 else ""
        return (
            f"A site would have {count(fewest, 'question')}, and needs {_LEAST_QUESTIONS}. "
            f"Bring the bank to {needed:,} questions or more{fewer}."
        )
    shared = scored[scored.sum(axis=1) > 1].sum(axis=0)
    if shared.min() < _LEAST_SHARED or not _are_joined(scored):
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


def _unfit_test(course: Course, parts: dict[str, Bank], practice: Ids) -> str:
    plan = course.plan()
    designs = {"": plan.settings.design}
    designs |= {test.name: test.settings.design for test in plan.tests if not test.closed}
    secret = secret_designs(plan)
    for name, part in parts.items():
        whole = BankState(part)
        rest = whole.withholding(practice)
        if 2 * len(rest.arrays.scored) < len(whole.arrays.scored):
            return (
                f"Over half of the questions for {name} are for practice, or have had their "
                "answers shown. Add questions, or split it in a new year."
            )
        for test, design in designs.items():
            if reasons := reasons_against(design, (rest if test in secret else whole).arrays):
                called = f"'{test}'" if test else "the test"
                return f"The part for {name} couldn't give {called}. {reasons[0]}"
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


def write_parts(course: Course, split: Split, folder: Path, own_keys: Sequence[Keys] = ()) -> str:
    """`own_keys` has an entry for each part, or none. Returns what to tell the teacher."""
    # Not `bank_keys`: the original's .SEC has none, and its parts must be encrypted too.
    same_keys = [course.keys if course.encrypted else None] * len(split.parts)
    keys = own_keys or same_keys
    targets = check_folder(course, split, folder)

    def with_practice(plan: Plan) -> Plan:
        return replace(plan, practice_questions=split.practice)

    # No site may read another's names and codes.
    plan = with_practice(course.plan().without_people())
    try:
        for target, part, own in zip(targets, split.parts.values(), keys, strict=True):
            _write_part(course, part, plan, target, own)
        if split.practice:
            course.change_plan(with_practice)
    except BaseException:
        for target in targets:
            for file in bank_files(target, encrypted=course.encrypted):
                disk.remove(file.path)
        raise
    said = f"Give each site the files with its name, from {folder}."
    if course.plan().roster.students:
        said += " They name no student, so add each site's own classes to its part."
    return f"{said} Afterwards, merge their histories into this bank's, and recalibrate."


def _write_part(course: Course, part: Bank, plan: Plan, path: Path, keys: Keys | None) -> None:
    """The bank goes last, so that a part that is there is whole."""
    PictureFile.beside(path, keys).add(map(course.pictures.loaded, part.pictures))
    settings = paths.settings_of(path, encrypted=keys is not None)
    storage.write(settings, plan_to_toml(plan).encode(), keys)
    BankFile.create(path, part, keys)
    if keys:
        # Or deleting the settings would switch the test's rules off unnoticed.
        Seals(path, keys).establish()
