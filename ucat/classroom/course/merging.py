"""Joining histories, with no sitting twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ucat.classroom.course.same_question import are_of_one_bank
from ucat.errors import UcatError
from ucat.files import storage
from ucat.files.history.blocks import amend
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal import journals
from ucat.files.history.reader import BlockReader
from ucat.files.history.text import blocks_of
from ucat.files.seal import HISTORY
from ucat.progress import Progress, part, silent
from ucat.records import QuestionId
from ucat.text import count


@dataclass(frozen=True, kw_only=True)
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


class _Held(NamedTuple):
    """As much of a history as merging needs."""

    wholeness: dict[str, tuple[bool, int]]  # by the sitting's identifier
    texts: dict[QuestionId, str]  # of the questions, as they were last asked


def merge(
    target: HistoryFile, sources: Sequence[HistoryFile], progress: Progress = silent
) -> Merged:
    """Add the sources' sittings to the target, which may be new. The sources don't change."""
    with target.locked():
        return merge_locked(target, sources, progress)


def merge_locked(
    target: HistoryFile, sources: Sequence[HistoryFile], progress: Progress = silent
) -> Merged:
    """As `merge`, for a caller that holds the target's lock."""
    present = _read_whole(target, silent) if target.path.exists() else _Held({}, {})
    held, texts = dict(present.wholeness), dict(present.texts)
    to_copy: list[tuple[HistoryFile, set[str]]] = []
    already_there = 0
    for number, source in enumerate(sources):
        share = part(progress, number / len(sources), (number + 1) / len(sources))
        theirs = _read_whole(source, share)
        if not are_of_one_bank(texts, theirs.texts):
            raise UcatError(
                f"{source.path}: this history belongs to another bank. Nothing was merged."
            )
        texts |= theirs.texts
        # Those that are new, and the whole of any that we have only cut short.
        wanted = {
            sitting: wholeness
            for sitting, wholeness in theirs.wholeness.items()
            if sitting not in held or wholeness > held[sitting]
        }
        held |= wanted
        already_there += len(theirs.wholeness) - len(wanted)
        if wanted:
            to_copy.append((source, set(wanted)))
    if to_copy or not target.path.exists():
        target.extend(block for source, ids in to_copy for block in _blocks(source, ids))
    elsewhere = [source for source in sources if source.folder != target.folder]
    return Merged(
        added=len(held) - len(present.wholeness),
        already_there=already_there,
        unfinished=sum(1 for source in elsewhere for _ in journals(source)),
    )


def _read_whole(file: HistoryFile, progress: Progress) -> _Held:
    from ucat.files.history import cache  # numpy is slow to load, and signing in needs none

    file.path.stat()  # a mistyped name is no empty history
    if file.seal.exists and not storage.is_readable(file.path):
        file.seal.require_unchanged(file.seal.read(), [HISTORY])
    history = cache.scan(file, progress, lock=False)
    if history.damage:
        raise UcatError("\n".join([*history.damage, "Mend it with `ucat repair`, then merge."]))
    identifiers = history.columns.column("id").tolist()
    return _Held(
        wholeness=dict(zip(identifiers, history.columns.wholeness(), strict=True)),
        texts={answer.id: answer.text for answer in history.columns.entries("answers").tolist()},
    )


def _blocks(source: HistoryFile, wanted: set[str]) -> Iterator[str]:
    """The sittings' own text, so that lines which this release doesn't know are kept."""
    reader = BlockReader()
    with source.open(lock=False) as contents:
        blocks = blocks_of(contents)
        next(blocks)  # whatever stands before the first sitting
        for block in blocks:
            identifier = reader.identify(block)
            if identifier and identifier in wanted:
                yield amend(block, identifier, {}).rstrip("\n\x1a") + "\n\n"
