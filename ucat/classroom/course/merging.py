"""Joining histories, with no sitting twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ucat.classroom.course.same_question import squashed
from ucat.errors import UcatError
from ucat.files.history.blocks import amend
from ucat.files.history.file import History, HistoryFile, blocks_of
from ucat.files.history.journal import journals
from ucat.files.history.reader import BlockReader
from ucat.files.storage import Form, form_of
from ucat.progress import Progress, part, silent
from ucat.records import Ended, QuestionId
from ucat.text import count


@dataclass(frozen=True)
class Merged:
    added: int
    already_there: int
    unfinished: int  # still in the sources' journals, to be finished where they began

    @property
    def sentence(self) -> str:
        said = f"Added {count(self.added, 'sitting')}; {self.already_there:,} were there already."
        if self.unfinished:
            said += f" Not merged: {self.unfinished:,} unfinished. Finish or close them first."
        return said


def merge(
    target: HistoryFile, sources: Sequence[HistoryFile], progress: Progress = silent
) -> Merged:
    """Add the sources' sittings to the target, which may be new. The sources don't change."""
    with target.locked():
        if target.keys and target.path.exists() and form_of(target.path) is not Form.ENCRYPTED:
            target.replace(target.amended({}))
        return merge_locked(target, sources, progress)


def merge_locked(
    target: HistoryFile, sources: Sequence[HistoryFile], progress: Progress = silent
) -> Merged:
    have = _whole(_read(target, silent)) if target.path.exists() else History()
    cut_short = {sitting.id: sitting.ended is Ended.UNFINISHED for sitting in have.sittings}
    texts = _texts(have)
    wanted: list[set[str]] = []
    repeats = 0
    for number, source in enumerate(sources):
        share = part(progress, number / len(sources), (number + 1) / len(sources))
        history = _whole(_read(source, share))
        _require_same_bank(texts, _texts(history), source)
        wanted.append(set())
        for sitting in history.sittings:
            unfinished = sitting.ended is Ended.UNFINISHED
            if sitting.id not in cut_short or (cut_short[sitting.id] and not unfinished):
                cut_short[sitting.id] = unfinished
                wanted[-1].add(sitting.id)
            else:
                repeats += 1
    if any(wanted) or not target.path.exists():
        pairs = zip(sources, wanted, strict=True)
        target.extend(block for source, ids in pairs for block in _blocks(source, ids))
    elsewhere = (source for source in sources if source.folder != target.folder)
    waiting = sum(1 for source in elsewhere for _ in journals(source))
    return Merged(len(cut_short) - len(have.sittings), repeats, waiting)


def _read(file: HistoryFile, progress: Progress) -> History:
    file.path.stat()  # a mistyped name is no empty history
    return file.read(progress, lock=False)


def _whole(history: History) -> History:
    if history.damage:
        raise UcatError("\n".join([*history.damage, "Mend it with `ucat repair`, then merge."]))
    return history


def _texts(history: History) -> dict[QuestionId, str]:
    # The beginning only: the original cut its texts short.
    texts = {answer.id: answer.text for s in history.sittings for answer in s.answers}
    return {key: squashed(text)[:30] for key, text in texts.items()}


def _require_same_bank(
    known: dict[QuestionId, str], texts: dict[QuestionId, str], source: HistoryFile
) -> None:
    alike = [known[key] == text for key, text in texts.items() if key in known]
    if len(alike) > 2 and sum(alike) < len(alike) / 5:
        raise UcatError(f"{source.path}: this history belongs to another bank. Nothing was merged.")
    known |= texts


def _blocks(source: HistoryFile, wanted: set[str]) -> Iterator[str]:
    reader = BlockReader()
    with source.open(lock=False) as contents:
        blocks = blocks_of(contents)
        next(blocks)
        for block in blocks:
            if (identifier := reader.identify(block)) and identifier in wanted:
                yield amend(block, identifier, {}).rstrip("\n\x1a") + "\n\n"
