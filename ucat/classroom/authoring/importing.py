"""Another tool's questions into a bank."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from itertools import count as count_from
from pathlib import Path

from ucat.classroom.authoring import editing, exporting
from ucat.classroom.authoring.sheet_edits import differences, edits_in
from ucat.classroom.course.course import Course
from ucat.classroom.results.keys import save_edited_bank
from ucat.errors import UcatError
from ucat.files.bank.file import BankFile
from ucat.files.cipher import Keys
from ucat.files.questions.harvest import Found, Harvest, Remark, bank_faults
from ucat.progress import Progress, silent
from ucat.records import MAX_QUESTIONS, Bank, Question, QuestionId
from ucat.text import count, shorten

_Likeness = tuple[str, frozenset[str]]


@dataclass
class Imported:
    format: str
    skipped: list[Remark]
    notes: list[Remark]
    added: list[Found] = field(default_factory=list)  # with their identifiers in the bank
    updated: list[Found] = field(default_factory=list)
    edits_left: int = 0  # edited rows of the bank's own export, which `update` would take
    usable: bool = True  # if not, nothing was written

    @classmethod
    def of(cls, harvest: Harvest) -> "Imported":
        """Before any question is added."""
        skipped, notes = list(harvest.skipped), list(harvest.notes)
        return cls(harvest.format, skipped, notes, usable=bool(harvest.found))

    @property
    def sentence(self) -> str:
        if not self.usable:
            found = count(len(self.skipped), "question") if self.skipped else "no questions"
            cannot = ", and none can be used" if self.skipped else ""
            return f"Read as {self.format}, it holds {found}{cannot}. Nothing was written."
        updated = f", updated {len(self.updated):,}" if self.updated else ""
        return f"Imported {count(len(self.added), 'question')} from {self.format}{updated}" + (
            f", and left out {len(self.skipped):,}." if self.skipped else "."
        )


def check_new_bank(path: Path) -> None:
    if path.suffix.lower() in exporting.SUFFIXES:
        raise UcatError(f"{path}: a bank's name ends in .txt, or in .sec to encrypt it.")
    if path.exists():
        raise UcatError(f"{path}: this file already exists. Choose another name.")


def free_name(path: Path) -> Path:
    """This name, or with a number after it. Banks that share a stem would share a history."""
    names = chain([path], (path.with_stem(f"{path.stem} {n}") for n in count_from(2)))
    return next(p for p in names if not any(p.with_suffix(s).exists() for s in (".txt", ".sec")))


def is_secret_name(path: Path) -> bool:
    return path.suffix.lower() == ".sec"


def create_empty(path: Path, keys: Keys | None = None) -> None:
    check_new_bank(path)
    BankFile.create(path, Bank(()), keys)


def into_new_bank(harvest: Harvest, path: Path, keys: Keys | None = None) -> Imported:
    """The source's identifiers are kept, where it has them."""
    check_new_bank(path)
    result = _first_questions(harvest)
    if result.usable:
        questions = tuple(found.question for found in result.added)
        BankFile.create(path, Bank(questions, harvest.title), keys)
    return result


def into_course(
    harvest: Harvest, course: Course, update: bool = False, progress: Progress = silent
) -> Imported:
    """Appends. With `update`, edited rows of the bank's own export change their questions."""
    course.reload()
    bank, first = course.bank, course.next_id()
    if course.path.samefile(harvest.source):
        raise UcatError(f"{course.path}: this is the bank itself. Choose another file.")
    if not bank.questions and "\n" in bank.title:
        raise UcatError(f"{course.path}: this file exists, and isn't a bank. Choose another name.")
    if not bank.questions and first == 1:
        result = _first_questions(harvest)
    else:
        result = _Appending(harvest, course, count_from(first), update, progress).result
    changed = bank.with_questions(found.question for found in result.updated + result.added)
    if len(changed.questions) > MAX_QUESTIONS:
        raise UcatError(
            f"{course.path}: it would be over the limit of {MAX_QUESTIONS:,} questions, so "
            "nothing was added. Import into another bank."
        )
    progress(1)
    save_edited_bank(course, changed)
    return result


def _first_questions(harvest: Harvest) -> Imported:
    result, seen, tops = Imported.of(harvest), dict[_Likeness, Question](), dict[str, int]()
    given = [found.identifier for found in harvest.found]
    # Numbers that start again in each section are no identifiers.
    keeps = harvest.ours or len(set(given)) == len(given)
    unused = set(filter(lambda identifier: identifier is not None, given)) if keeps else set()
    fresh = count_from(int(max((each or 0 for each in unused), default=0)) + 1)
    for found in harvest.found:
        if not _fits_scale(found, tops, result):
            continue
        own = found.identifier if found.identifier in unused else None
        unused.discard(own)
        question = replace(found.question, id=next(fresh) if own is None else own)
        if not harvest.ours:
            question = _screened(replace(found, question=question), seen, result)
        result.added.append(Found(found.where, question))
    return result


def _screened(found: Found, seen: dict[_Likeness, Question], result: Imported) -> Question:
    """One that no student should be asked comes in retired, for the teacher to mend or leave."""
    question = found.question
    twin = seen.setdefault(_likeness(question), question)
    if question.options.count(_right(question)) > 1:
        why = "another option reads the same as the right one"
    elif twin is not question:
        why = f"it repeats question {twin.id}" + ", with another key" * (
            _right(twin) != _right(question)
        )
    else:
        return question
    result.notes.append(_remark(found, f"{why}, so it comes in retired"))
    return replace(question, retired=True)


def _fits_scale(found: Found, tops: dict[str, int], result: Imported) -> bool:
    scale, top = found.question.scale, found.question.top_score
    if scale and tops.setdefault(scale, top) != top:
        result.skipped.append(_remark(found, f"scale '{shorten(scale)}' has another top score"))
        return False
    return True


class _Appending:
    """Works out what a source adds to a bank that has questions. Writes nothing."""

    def __init__(
        self,
        harvest: Harvest,
        course: Course,
        fresh: Iterator[int],
        update: bool,
        progress: Progress,
    ) -> None:
        self.result, self._fresh, self._ours = Imported.of(harvest), fresh, harvest.ours
        questions = course.bank.questions
        self._seen = {_likeness(q): q for q in sorted(questions, key=lambda q: not q.retired)}
        self._tops = {q.scale: q.top_score for q in questions}
        edits = edits_in(harvest, course.bank)
        reworded = update and any(editing.is_reworded(*pair) for pair in edits.values())
        self._answered: Counter[QuestionId] = (
            editing.times_answered(course, progress) if reworded else Counter()
        )
        for index, found in enumerate(harvest.found):
            if not _fits_scale(found, self._tops, self.result):
                continue
            if index not in edits:
                self._append(found)
            else:
                (self._update if update else self._leave)(found, *edits[index])

    def _append(self, found: Found) -> Question | None:
        if twin := self._seen.get(_likeness(found.question)):
            differs = ", which has another key" * (_right(twin) != _right(found.question))
            self.result.skipped.append(
                _remark(found, f"a duplicate of question {twin.id}{differs}")
            )
            return None
        question = replace(found.question, id=next(self._fresh), was=())
        question = (
            question
            if self._ours
            else _screened(replace(found, question=question), {}, self.result)
        )
        self._seen[_likeness(question)] = question
        self.result.added.append(Found(found.where, question))
        return question

    def _leave(self, found: Found, old: Question, new: Question) -> None:
        if _likeness(old) == _likeness(new):
            why = f"a duplicate of question {old.id}, which keeps its own {differences(old, new)}"
            self.result.skipped.append(_remark(found, why))
            self.result.edits_left += 1
        elif added := self._append(replace(found, question=editing.successor(new, 0))):
            why = f"a rewording of question {old.id}, added beside it as question {added.id}"
            self.result.notes.append(_remark(found, why))
            self.result.edits_left += 1

    def _update(self, found: Found, old: Question, new: Question) -> None:
        twin = self._seen.get(_likeness(new), old)
        reworded = editing.is_reworded(old, new)
        if faults := bank_faults(new):
            self.result.skipped.append(_remark(found, faults[0].rstrip(".")))
        elif not reworded or (twin.id == old.id and not self._answered[old.id]):
            self._changed(found, new, f"question {old.id} takes its {differences(old, new)}")
        else:
            if twin.id == old.id:
                self._seen.pop(_likeness(new), None)
            now = self._append(replace(found, question=editing.successor(new, 0))) or twin
            if not old.retired:
                why = f"question {old.id} is retired with its answers, and reworded as {now.id}"
                self._changed(found, replace(old, retired=True), why)

    def _changed(self, found: Found, question: Question, why: str) -> None:
        self._seen.setdefault(_likeness(question), question)
        self.result.updated.append(Found(found.where, question))
        self.result.notes.append(_remark(found, why))


def _likeness(question: Question) -> _Likeness:
    """The same for two questions that differ only in spacing or the order of their options."""
    text, *options = editing.wording_of(question)
    return text, frozenset(options)


def _right(question: Question) -> str:
    return question.options[question.key - 1]


def _remark(found: Found, why: str) -> Remark:
    return Remark(found.where, why, shorten(found.question.text, 80))
