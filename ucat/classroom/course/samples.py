"""The sample banks, and the demo that is given from one."""

from pathlib import Path

from ucat.classroom.course.course import Course
from ucat.classroom.course.paths import part_of
from ucat.classroom.course.preferences import data_folder
from ucat.files import disk

_PACKAGE = Path(__file__).resolve().parents[2]
NAMES = ("geography", "arithmetic", "science")


def sample_path(name: str) -> Path:
    """Inside the package when it is installed, and beside it in a checkout."""
    packaged = _PACKAGE / "banks"
    return (packaged if packaged.is_dir() else _PACKAGE.parent / "banks") / f"{name}.txt"


def demo_course() -> Course:
    """Its history goes in the user's data folder, and nothing else is written."""
    return Course(sample_path("geography"), data_folder() / "demo" / "geography.txt")


def copy_sample(name: str, folder: Path) -> Path:
    """A copy that a teacher may change. One made earlier is kept."""
    path = folder / f"{name}.txt"
    if not path.exists():
        pictures = part_of(sample_path(name), "pictures", encrypted=False)
        if pictures.exists():
            disk.copy(pictures, part_of(path, "pictures", encrypted=False))
        disk.write(path, [sample_path(name).read_bytes()])
    return path
