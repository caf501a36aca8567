"""The steps for giving a question a passage or a picture."""

from dataclasses import replace

from ucat.classroom.authoring.form_values import checked_passage_name, checked_passage_text
from ucat.classroom.course.course import Course
from ucat.files.bank.pictures import picture_from_file
from ucat.records import Passage, Picture
from ucat.text import one_line, shorten
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.page import Page


async def choose_picture(page: Page, course: Course, now: Picture | None) -> Picture | None:
    if now:
        ways = ["Change its description", "Use another picture", "Remove the picture"]
        way = await page.choose("The picture", ways, now.description)
        if way == 0:
            return await _described(page, now)
        if way == 2:
            return None
    message = "A PNG, JPEG, GIF, WebP or BMP. A copy is kept with the bank."
    path = await page.pick_file("Choose a picture", course.path.parent, message)
    return await _described(page, picture_from_file(path))


async def _described(page: Page, picture: Picture) -> Picture:
    message = (
        "For students who can't see it: say what it shows, without giving the answer away. "
        "With no description, line mode leaves the question out."
    )
    return await page.ask(
        "Describe the picture",
        [Field("Description", picture.description)],
        lambda typed: replace(picture, description=one_line(typed)),
        message,
    )


async def choose_passage(page: Page, course: Course, now: Passage | None) -> Passage | None:
    if now:
        ways = ["Change its text", "Its picture", "Use another passage", "Use no passage"]
        message = "A change to it shows in every question that uses it."
        way = await page.choose("The passage", ways, message)
        if way == 0:
            return await _written(page, now)
        if way == 1:
            return replace(now, picture=await choose_picture(page, course, now.picture))
        if way == 3:
            return None
    if known := course.file.parsed.passages:
        labels = [f"{passage.name}: {shorten(passage.text, 45)}" for passage in known]
        if chosen := await page.choose("Which passage?", ["Write a new one", *labels]):
            return known[chosen - 1]
    name = await page.ask(
        "A new passage",
        [Field("A short name for it")],
        lambda typed: checked_passage_name(typed, known),
        "It is written once, and other questions can then use it. Students don't see its name.",
    )
    return await _written(page, Passage(name, ""))


async def _written(page: Page, passage: Passage) -> Passage:
    return await page.ask_lines(
        "The passage",
        passage.text,
        lambda typed: replace(passage, text=checked_passage_text(typed)),
        "Type or paste it. Leave a blank line between paragraphs.",
    )
