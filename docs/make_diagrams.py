"""Draws the science bank's diagrams. Run with `python -m docs.make_diagrams`."""

import io
import math
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ucat.files.bank.pictures import PictureFile
from ucat.records import Picture

BANK = Path(__file__).resolve().parents[1] / "banks" / "science.txt"
WIDTH, HEIGHT = 480, 320
FINE = 3  # drawn this much larger and then shrunk, which smooths the edges
INK, FAINT, BLUE, PALE_BLUE = "#111111", "#c8c8c8", "#0b57b0", "#bfe0ff"


class Sketch:
    def __init__(self):
        self.image = Image.new("RGB", (WIDTH * FINE, HEIGHT * FINE), "white")
        self.pen = ImageDraw.Draw(self.image)

    def line(self, *points, colour=INK, width=3):
        self.pen.line([p * FINE for p in points], colour, width * FINE, joint="curve")

    def shape(self, *points, fill):
        self.pen.polygon([p * FINE for p in points], fill, INK, 2 * FINE)

    def box(self, left, top, right, bottom, fill):
        self.shape(left, top, right, top, right, bottom, left, bottom, fill=fill)

    def circle(self, x, y, radius, fill="white"):
        self.pen.circle((x * FINE, y * FINE), radius * FINE, fill, INK, 3 * FINE)

    def text(self, x, y, words, anchor="mm", size=24):
        font = ImageFont.load_default(size * FINE)
        self.pen.text((x * FINE, y * FINE), words, INK, font, anchor, stroke_width=1)

    def arrow(self, x, y, to_x, to_y):
        self.line(x, y, to_x, to_y)
        angle = math.atan2(to_y - y, to_x - x)
        barbs = [
            (to_x - 16 * math.cos(angle + turn), to_y - 16 * math.sin(angle + turn))
            for turn in (-0.4, 0.4)
        ]
        self.shape(to_x, to_y, *barbs[0], *barbs[1], fill=INK)

    def png(self):
        small = self.image.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS).quantize(32)
        small.save(packed := io.BytesIO(), "PNG", optimize=True)
        return packed.getvalue()


def circuit(s):
    s.line(50, 50, 430, 50, 430, 270, 50, 270, 50, 180)
    s.line(50, 50, 50, 160)
    s.line(20, 160, 80, 160)
    s.line(35, 180, 65, 180, width=7)
    s.text(90, 172, "6 V", "lm")
    s.line(280, 50, 280, 180)
    s.line(280, 180, 305, 222)
    s.line(280, 228, 280, 270)
    s.circle(280, 180, 4, INK)
    s.circle(280, 228, 4, INK)
    s.text(255, 205, "S")
    for name, x, y, label_x, label_y in [
        ("X", 165, 50, 165, 92),
        ("Y", 280, 115, 240, 115),
        ("Z", 430, 160, 390, 160),
    ]:
        s.circle(x, y, 22)
        s.line(x - 15, y - 15, x + 15, y + 15)
        s.line(x - 15, y + 15, x + 15, y - 15)
        s.text(label_x, label_y, name)


def food_web(s):
    places = {
        "Grass": (240, 290),
        "Rabbit": (80, 190),
        "Grasshopper": (380, 215),
        "Frog": (380, 125),
        "Fox": (80, 40),
        "Hawk": (270, 40),
    }
    for name, (x, y) in places.items():
        half = 14 + 7 * len(name)
        s.box(x - half, y - 19, x + half, y + 19, "#e3f4d7")
        s.text(x, y, name)
    s.arrow(192, 272, 112, 213)
    s.arrow(288, 274, 350, 238)
    s.arrow(380, 195, 380, 148)
    s.arrow(360, 105, 300, 63)
    s.arrow(80, 170, 80, 63)
    s.arrow(115, 170, 245, 63)


def journey(s):
    def at(seconds, metres):
        return 90 + 6 * seconds, 255 - 0.72 * metres

    for seconds in range(0, 61, 10):
        s.line(*at(seconds, 0), *at(seconds, 300), colour=FAINT, width=1)
        s.text(at(seconds, 0)[0], 274, str(seconds))
    for metres in range(0, 301, 100):
        s.line(*at(0, metres), *at(60, metres), colour=FAINT, width=1)
        s.text(80, at(0, metres)[1], str(metres), "rm")
    s.line(*at(0, 300), *at(0, 0), *at(60, 0))
    s.line(*at(0, 0), *at(20, 100), *at(40, 100), *at(60, 300), colour=BLUE, width=5)
    s.text(270, 303, "Time (s)")
    s.text(100, 18, "Distance (m)", "lm")


def cylinders(s):
    def height(volume):
        return 290 - 3.2 * volume

    for left, volume, name in [(110, 40, "Before"), (330, 60, "After")]:
        s.box(left, height(volume), left + 90, 290, PALE_BLUE)
        s.line(left, 22, left, 290, left + 90, 290, left + 90, 22)
        for mark in range(10, 81, 10):
            s.line(left, height(mark), left + (24 if mark % 20 == 0 else 14), height(mark), width=2)
            if mark % 20 == 0:
                s.text(left - 8, height(mark), str(mark), "rm")
        s.text(left + 45, 306, name)
        s.text(left + 58, 40, "ml")
    s.shape(358, 287, 353, 250, 372, 218, 402, 224, 414, 258, 406, 287, fill="#8d8478")


def lever(s):
    s.shape(240, 178, 212, 232, 268, 232, fill=FAINT)
    s.box(30, 166, 450, 178, "#d9b382")
    for x, label in [(105, "20 N"), (330, "?")]:
        s.box(x - 36, 112, x + 36, 166, PALE_BLUE)
        s.text(x, 139, label)
    for x, label in [(105, "3 m"), (330, "2 m")]:
        s.arrow(240, 258, x, 258)
        s.text((x + 240) / 2, 284, label)
    s.line(240, 244, 240, 272)


def main():
    pictures = []
    for draw in (circuit, food_web, journey, cylinders, lever):
        draw(sketch := Sketch())
        pictures.append(Picture(f"{draw.__name__.replace('_', '-')}.png", data=sketch.png()))
    PictureFile.beside(BANK, keys=None).add(pictures)


if __name__ == "__main__":
    main()
