"""Finding the lists of options. All else in a text is placed by where it stands to them."""

import re
from dataclasses import dataclass, field

from ucat.files.questions.typed import words
from ucat.files.questions.typed.labels import BULLETS, NUMBERS, ROMAN, TICKS, Label, label_of
from ucat.files.questions.typed.lines import Line

_MAX_WRAPPED = 8  # lines between two options
_REMARK = re.compile(r"\s*(?:@|\.\.\.|[^\W\d][\w ]{1,20}:) ")
_PAGE_FOOT = re.compile(r"(?:^\W*|[-–—|] )Page \d+(?: of \d+)?\W*$")  # as copied from a PDF
_TICKED = re.compile(f"[{TICKS}]")


@dataclass
class ListedOption:
    label: Label | None  # None in a list with no letters or bullets
    line: Line
    wrapped: list[Line] = field(default_factory=list)

    @property
    def body(self) -> Line:
        return self.line.part(self.label.end) if self.label else self.line


@dataclass
class Run:
    """Options that follow one another. `start` and `end` are indexes of lines, as in a slice."""

    start: int
    end: int
    options: list[ListedOption]
    remarks: list[Line] = field(default_factory=list)  # such as feedback under an option
    series: str = ""
    shape: str = ""

    @property
    def lettered(self) -> bool:
        """Numbers and bullets also list statements, steps, and the questions themselves."""
        return self.series not in (NUMBERS, ROMAN, BULLETS) or self.shape in ("box", "a")

    @property
    def marked(self) -> bool:
        return any(
            (option.label and option.label.marked) or _TICKED.search(option.line.text)
            for option in self.options
        )


def find_runs(lines: list[Line]) -> list[Run]:
    labels = [None if line.verbatim or not line.text else label_of(line.text) for line in lines]
    runs = []
    index = 0
    while index < len(lines):
        label = labels[index]
        run = _run_from(index, label, lines, labels) if label and label.first else None
        if run:
            runs.append(run)
        index = run.end if run else index + 1
    return _of_options(runs, lines)


def _run_from(
    start: int, first: Label, lines: list[Line], labels: list[Label | None]
) -> Run | None:
    if not first.sign:
        return _bullets_from(start, first, lines, labels)
    run = Run(start, start + 1, [ListedOption(first, lines[start])], shape=first.shape)
    taken = {name: [1] for name, place in first.places.items() if place == 1}
    loose = not first.bare and not taken.keys() & {NUMBERS, ROMAN}  # lines may come between
    between: list[Line] = []
    for index in range(start + 1, len(lines)):
        line, label = lines[index], labels[index]
        if not line.text:
            continue
        if label and (label.shape == first.shape or (loose and not label.bare)):
            beside = line.number == lines[index - 1].number
            going_on = {
                name: [*places, label.places[name]]
                for name, places in taken.items()
                if _is_next(label.places.get(name), places, beside)
            }
            if going_on and not _is_a_question(index, lines, labels):
                taken = going_on
                _add_between(run, between)
                run.options.append(ListedOption(label, line))
                run.end, between = index + 1, []
                continue
        restarts = label and label.sign and not label.bare
        if not loose or restarts or len(between) >= _MAX_WRAPPED or _ends_options(line):
            break
        between.append(line)
    run.series, places = next(iter(taken.items()))
    if len(places) < 2:
        return None
    order = sorted(range(len(places)), key=places.__getitem__)
    run.options = [run.options[index] for index in order]
    return run


def _is_next(place: int | None, places: list[int], beside: bool) -> bool:
    if place is None or place in places:
        return False
    return beside or place - 1 in places


def _ends_options(line: Line) -> bool:
    return bool(words.number_of(line.text)) or words.answer_of(line.text) is not None


def _is_a_question(index: int, lines: list[Line], labels: list[Label | None]) -> bool:
    """Options start right below it, as below "E. coli is" or the 5 that follows option 4."""
    own = labels[index]
    for below in range(index + 1, min(index + 3, len(lines))):
        if lines[below].text:
            label = labels[below]
            if not own or not label or not label.first or label.bare or not label.sign:
                return False
            after = next(filter(None, labels[below + 1 : below + 3]), None)
            if not after or not after.follows(label) or label.follows(own):
                return False
            apart = not lines[index - 1].text or lines[index].text.endswith(("?", ":"))
            return label.shape == own.shape or (apart and NUMBERS in own.places)
    return False


def _add_between(run: Run, between: list[Line]) -> None:
    for line in between:
        if _REMARK.match(line.text) or _PAGE_FOOT.search(line.text[-40:]):
            run.remarks.append(line)
        else:
            run.options[-1].wrapped.append(line)


def _bullets_from(
    start: int, first: Label, lines: list[Line], labels: list[Label | None]
) -> Run | None:
    run = Run(start, start, [], series=BULLETS, shape=first.shape)
    for index in range(start, len(lines)):
        line, label = lines[index], labels[index]
        if not line.text:
            continue
        if not label or label.sign or words.answer_of(line.text) or words.explanation_of(line.text):
            break
        run.options.append(ListedOption(label, line))
        run.end = index + 1
    return run if len(run.options) > 1 else None


def _of_options(runs: list[Run], lines: list[Line]) -> list[Run]:
    """Without the lists that are part of a question or an explanation, or are the questions."""
    lettered = sum(run.lettered for run in runs)
    kept: list[Run] = []
    for index, run in enumerate(runs):
        following = runs[index + 1] if index + 1 < len(runs) else None
        above = [line.text for line in lines[runs[index - 1].end if index else 0 : run.start]]
        below = [line.text for line in lines[run.end : following.start if following else None]]
        above, below = list(filter(None, above)), list(filter(None, below))
        keyed = _is_answered(below) or run.marked
        # An answer right below a list may stand above the real options.
        ends = keyed and (run.lettered or len(below) > 1)
        if following and not ends and _is_inside(run, following, above, below):
            continue
        if not keyed and kept and kept[-1] is runs[index - 1] and _explains(above):
            continue
        if run.lettered or _is_options(run, above, keyed, among_letters=lettered > len(runs) / 3):
            kept.append(run)
    return kept


def _is_answered(below: list[str]) -> bool:
    for text in below[:4]:
        if words.number_of(text):
            return False
        if words.answer_of(text) is not None:
            return True
    return False


def _is_inside(run: Run, following: Run, above: list[str], below: list[str]) -> bool:
    """Whether it lists statements, which the options below it choose among."""
    if (run.series, run.shape) == (following.series, following.shape) or len(below) > 3:
        return False
    if any(map(words.number_of, below)):
        return False
    if not following.lettered and run.lettered:
        return False
    return not below or not run.lettered or any(map(words.number_of, above))


def _explains(above: list[str]) -> bool:
    """Whether it goes through the options again, under an answer and with no new question."""
    for text in reversed(above):
        if words.answer_of(text) is not None or words.explanation_of(text) is not None:
            return not words.heads_options(text) and not any(map(words.number_of, above))
        if not text.endswith(":") or not re.search("wrong|incorrect|other|why", text, re.I):
            return False
    return False


def _is_options(run: Run, above: list[str], keyed: bool, *, among_letters: bool) -> bool:
    if not above or (run.options[0].line.text.endswith("?") and not keyed):
        return False
    if words.explanation_of(above[-1]) is not None:
        return False
    asked = above[-1].endswith(("?", "？")) or any(map(words.number_of, above[-4:]))
    if run.series == NUMBERS and not asked and run.options[-1].line.text.endswith("?"):
        return False
    return keyed or asked or (not among_letters and above[-1].endswith((":", "_", "…")))
