"""The report's part on sites, in words and in JSON. Without sites there is none."""

from collections.abc import Iterator
from typing import Any

from ucat.classroom.display.blocks import (
    Block,
    Column,
    Finding,
    TextTable,
    number_column,
    text_column,
)
from ucat.classroom.display.figures import Notation
from ucat.classroom.reports.statistics.sites import OddQuestion, SiteRow, Sites
from ucat.formulas import readable
from ucat.text import shorten, some_of

_EXPLAINED = (
    "Ability is the mean of a site's students. It differs more between sites than their single "
    "measures do, as a short test draws each of those towards the middle. A link's error is how "
    "far the site's whole scale may be off the others'."
)


def sites_part(sites: Sites | None, notation: Notation) -> Iterator[Block]:
    if sites is None:
        return
    yield _how_linked(sites)
    yield TextTable(_columns(notation), sites.rows)
    yield from odd_questions(sites, notation)
    if any(row.link_questions for row in sites.rows):
        if not sites.odd:
            yield "No question behaves clearly differently at one site."
        yield _EXPLAINED


def odd_questions(sites: Sites | None, notation: Notation) -> list[Finding]:
    return [Finding(_about(each, notation)) for each in sites.odd] if sites else []


def sites_json(sites: Sites | None, notation: Notation) -> dict[str, Any]:
    if sites is None:
        return {}
    rows = [
        {
            "site": row.name or None,
            "sittings": row.sittings,
            "ability": row.ability and notation.place(row.ability),
            "se": row.se and notation.span(row.se),
            "link": row.link,
            "link_questions": row.link_questions,
            "link_se": row.link_se and notation.span(row.link_se),
        }
        for row in sites.rows
    ]
    odd = [
        {
            "id": each.question.id,
            "site": each.site or None,
            "size": notation.span(each.size),
            "se": notation.span(each.se),
        }
        for each in sites.odd
    ]
    return {"sites": rows, "site_differences": odd}


def _shown(site: str) -> str:
    return shorten(site, 20) or "(whole bank)"


def _how_linked(sites: Sites) -> str:
    advice = {
        "none": "Not linked yet, with too few answers to shared questions",
        "loose": "Only loosely linked, until more students have sat",
    }
    lines = [
        f"{lead}: {some_of(names)}."
        for link, lead in advice.items()
        if (names := [_shown(row.name) for row in sites.rows if row.link == link])
    ]
    return " ".join(lines) or "The questions that the sites share link them firmly."


def _columns(notation: Notation) -> list[Column[SiteRow]]:
    return [
        text_column("Site", lambda row: _shown(row.name)),
        number_column("Sittings", lambda row: row.sittings),
        number_column("Ability", lambda row: row.ability, notation.place_text),
        number_column("Error", lambda row: row.se, notation.span_text),
        text_column("Link", lambda row: row.link),
        number_column("By questions", lambda row: row.link_questions),
        number_column("Link's error", lambda row: row.link_se, notation.span_text),
    ]


def _about(odd: OddQuestion, notation: Notation) -> str:
    how, advice = "easier", "It may have leaked there. If so, retire it."
    if odd.size > 0:
        how, advice = "harder", "It may not have been taught there."
    return (
        f"Question {odd.question.id} is {how} at {_shown(odd.site)} than elsewhere, at equal "
        f'ability ({notation.gap_text(odd)}): "{shorten(readable(odd.question.text), 40)}" {advice}'
    )
