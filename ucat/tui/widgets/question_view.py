"""The page that a student reads: some text, then options to choose from.

It wraps and draws its own lines, so the next question costs no layout pass.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ucat.formulas import readable
from ucat.text import safe

_WIDEST = 96  # longer lines are hard to read
_BOLD, _PLAIN = Style(bold=True), Style()


@dataclass(frozen=True)
class _Line:
    text: str
    _: KW_ONLY
    option: int | None = None
    first: bool = False  # of its option
    bold: bool = False


_BLANK = _Line("")


class _Row(NamedTuple):
    """A line as it is drawn."""

    text: str
    bold: bool
    chosen: bool


class _Page(NamedTuple):
    """What all rows share. Textual works each of these out anew whenever it is asked."""

    style: Style
    width: int
    margin: int
    text_width: int


class QuestionView(ScrollView, can_focus=False):
    """Its screen passes it the keys, so it never takes them from a field or after a dialog."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"question--chosen"}

    class Resized(Message):
        """More or less of it may now be in view."""

    def __init__(self, *, on_choose: Callable[[int], None] | None = None, margin: int = 4) -> None:
        """`on_choose` is called at once: a message could arrive after the next key."""
        super().__init__()
        self._tell_choice, self._margin = on_choose, margin
        self.compact = False  # no blank lines between the options
        self.roomy = False  # a blank line between any two, for a student who reads better so
        self.chosen: int | None = None  # from 0
        self.options: Sequence[str] = ()
        self._lead = ""
        self._numbered, self._fixed = True, False
        self._before: Sequence[str] = ()
        self._after: Sequence[str] = ()
        self._lines: list[_Line] = []
        self._wrapped_at = 0
        self._page = _Page(style=_PLAIN, width=0, margin=0, text_width=0)
        self._drawn: dict[int, _Row] = {}

    def show(
        self,
        lead: str,
        options: Sequence[str] = (),
        *,
        before: Sequence[str] = (),
        after: Sequence[str] = (),
        chosen: int | None = None,
        numbered: bool = True,
        fixed: bool = False,
    ) -> None:
        """A bold lead, paragraphs, options, more paragraphs. A `fixed` choice can't change."""
        self._lead, self._before, self.options, self._after = lead, before, options, after
        self.chosen, self._numbered, self._fixed = chosen, numbered, fixed
        self._wrap()
        top = self.max_scroll_y if after else 0
        self.scroll_to(y=top, animate=False, immediate=True, force=True)

    def rows_needed(self, outer_width: int) -> int:
        """To show it all at this width, which it is about to be given."""
        self._wrap(self._text_width_in(outer_width))
        return len(self._lines)

    @property
    def more_below(self) -> bool:
        return self.scroll_offset.y + self.size.height < len(self._lines)

    def choose(self, index: int) -> None:
        if self._fixed or not 0 <= index < len(self.options):
            return
        self.chosen = index
        if self._tell_choice:
            self._tell_choice(index)
        rows = [y for y, line in enumerate(self._lines) if line.option == index]
        height = min(len(rows), self.size.height)
        self.scroll_to_region(Region(0, rows[0], 1, height), animate=False, immediate=True)
        self._redraw()

    def step(self, by: int) -> None:
        """An arrow key: the next option or, past the ends, a line of scrolling."""
        if self.chosen is not None:
            index = self.chosen + by
        else:
            index = 0 if by > 0 else len(self.options) - 1
        if not self._fixed and 0 <= index < len(self.options):
            self.choose(index)
        else:
            self.scroll_relative(y=by, animate=False, immediate=True)

    def page(self, by: int) -> None:
        self.scroll_relative(y=by * max(self.size.height - 2, 1), animate=False, immediate=True)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        line = self._line_at(at.y) if at else None
        if line and line.option is not None:
            self.choose(line.option)

    def on_resize(self) -> None:
        if self._wrapped_at != self.text_width:
            self._wrap()
        self._fit_scrolling()
        self.post_message(self.Resized())

    def render_lines(self, crop: Region) -> list[Strip]:
        self._page = _Page(
            style=self.rich_style,
            width=self.size.width,
            margin=(self.outer_size.width - self.text_width) // 2,
            text_width=self.text_width,
        )
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        page, row = self._page, self._row_at(y)
        self._drawn[y] = row
        look = page.style + (_BOLD if row.bold else _PLAIN)
        if row.chosen:
            look += self.get_component_rich_style("question--chosen")
        text = row.text + " " * (page.text_width - cell_len(row.text))
        segments = [Segment(" " * page.margin, page.style), Segment(text, look)]
        return Strip(segments).adjust_cell_length(page.width, page.style)

    def _row_at(self, y: int) -> _Row:
        line = self._line_at(y) or _BLANK
        if line.option is None:
            return _Row(line.text, bold=line.bold, chosen=False)
        return _Row(self._marker(line) + line.text, bold=False, chosen=line.option == self.chosen)

    def _redraw(self) -> None:
        """Only the rows that have changed: about half of a page is blank."""
        width, height = self.size
        changed = [y for y in range(height) if self._row_at(y) != self._drawn.get(y)]
        if not height:  # it is hidden, so there are no rows to compare
            self.refresh()
        elif changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def _fit_scrolling(self) -> None:
        """Pages that fit are all given one size, since each change of it costs a layout pass."""
        fits = len(self._lines) <= self.size.height
        self.virtual_size = Size(1, 1 if fits else len(self._lines))

    def _marker(self, line: _Line) -> str:
        if not line.first or line.option is None:
            return " " * self._indent()
        arrow = " ► " if line.option == self.chosen else "   "
        return f"{arrow}{line.option + 1}. " if self._numbered else arrow

    def _indent(self) -> int:
        return 6 if self._numbered else 3

    def _line_at(self, y: int) -> _Line | None:
        index = y + self.scroll_offset.y
        return self._lines[index] if index < len(self._lines) else None

    @property
    def text_width(self) -> int:
        return self._text_width_in(self.outer_size.width)

    def _text_width_in(self, outer_width: int) -> int:
        return max(min((outer_width or self.app.size.width) - 2 * self._margin, _WIDEST), 12)

    def _wrap(self, width: int = 0) -> None:
        width = self._wrapped_at = width or self.text_width
        above = self._paragraphs([self._lead], bold=True) + self._paragraphs(self._before)
        below = self._paragraphs(self._after)
        options = [
            [
                _Line(text, option=index, first=row == 0)
                for row, text in enumerate(self._fold(option, width - self._indent()))
            ]
            for index, option in enumerate(self.options)
        ]
        # Options stand apart where there is room for it.
        needed = len(above) + len(below) + sum(map(len, options)) + len(options) + 1
        spaced = self._numbered and not self.compact and needed <= self.app.size.height - 4
        spaced = spaced or self.roomy
        self._lines = [*above, _BLANK] if above or spaced else []
        if self.compact:
            self._lines = self._lines[1:]
        for index, lines in enumerate(options):
            if spaced and index:
                self._lines.append(_BLANK)
            self._lines += lines
        self._lines += below
        self._fit_scrolling()
        self._redraw()

    def _paragraphs(self, texts: Sequence[str], bold: bool = False) -> list[_Line]:
        rows = [row for text in texts if text for row in ["", *self._fold(text, self._wrapped_at)]]
        return [_Line(row, bold=bold) for row in rows]

    def _fold(self, text: str, width: int) -> list[str]:
        rows = [shown := readable(safe(text))]
        if "\n" in shown or cell_len(shown) > width:
            rows = [line.plain for line in Text(shown).wrap(self.app.console, width)]
        return "\n\n".join(rows).split("\n") if self.roomy else rows
