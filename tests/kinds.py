"""A small bank with every kind of question."""

import io

from PIL import Image

from ucat.classroom.course.course import Course
from ucat.files.bank.file import BankFile
from ucat.files.bank.pictures import new_picture
from ucat.records import Accepted, Bank, Kind, Passage, Question

RIGHT = {1: "1/2", 2: " PARIS ", 3: 2, 4: "12 cm", 5: 1, 6: 2}


def png(colour="red", size=(60, 40)):
    Image.new("RGB", size, colour).save(packed := io.BytesIO(), "PNG")
    return packed.getvalue()


def typed_question(identifier, text, *answers, kind=Kind.NUMBER, **fields):
    accepted = tuple(map(Accepted, answers))
    return Question(identifier, text, (), 0, kind=kind, accepted=accepted, **fields)


def every_kind():
    """Question 5's picture has a description, 6's has none, and 7 is a draft."""
    passage = Passage("Otters", "Otters hold hands.\n\nThey sleep afloat.")
    return Bank(
        (
            typed_question(1, r"What is \(\frac{1}{4} \times 2\)?", "0.5"),
            typed_question(2, "The capital of France?", "Paris", kind=Kind.TEXT),
            Question(3, "What do they hold?", ("Stones", "Hands"), 2, passage=passage),
            typed_question(4, "How long is a pup's tail?", "12", unit="cm", passage=passage),
            Question(5, "Colour?", ("Red", "Blue"), 1, picture=new_picture(png(), "A brick's hue")),
            Question(6, "And this?", ("Red", "Blue"), 2, picture=new_picture(png("blue"))),
            Question(7, "Unfinished", ("Yes", "No"), 0),
        )
    )


def course_of_every_kind(folder, keys=None):
    path = folder / ("quiz.sec" if keys else "quiz.txt")
    BankFile.create(path, every_kind(), keys)
    return Course(path, keys=keys)
