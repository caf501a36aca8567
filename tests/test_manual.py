"""Every command that the manual shows is run, and everything that it points to exists."""

import importlib
import re
import shlex
import shutil
import sys

import pytest

from tests.school import school
from tests.support import ROOT
from tests.terminal import Terminal
from ucat.classroom.course.course import Course
from ucat.classroom.results.load import Results
from ucat.files.bank.reader import parse_bank
from ucat.files.history.reader import BlockReader
from ucat.files.tables.writer import write_sheet

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
SHOWN = re.findall(
    r"^ucat (.*?)(?: +#.*)?$", "".join(re.findall(r"(?ms)^```\w*\n(.*?)^```", MANUAL)), re.M
)
SHOWN += re.findall(r"`ucat ([^`]+)`", MANUAL)
# `[--this \| --that]` shows three commands.
EITHER = re.compile(r" \[(--\S+) \\\| (--\S+)\]")
SHOWN = [EITHER.sub(option, shown) for shown in SHOWN for option in ("", r" \1", r" \2")]
SAMPLE = ROOT / "histories" / "geography-simulated.txt"
STANDS_FOR = {
    "BANK": "quiz.txt",
    "COMMAND": "run",
    "[HISTORY]": "history.txt",
    "HISTORY…": "history.txt",
    "HISTORY": "all.txt",
    "NAME": "Student 01",
}
# Where the manual names a command without what it needs.
COMPLETED = {"export BANK [HISTORY]": ["--grades", "grades.csv"]}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The files that the manual's examples speak of."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "banks", tmp_path / "banks")
    (tmp_path / "histories").mkdir()
    shutil.copy(ROOT / "banks" / "geography.txt", "quiz.txt")
    for name in ("histories/quiz.txt", f"histories/{SAMPLE.name}", "history.txt", "class.txt"):
        shutil.copy(SAMPLE, name)
    groups = [[f"Student {n:02}", "AB"[n % 2]] for n in range(1, 31)]
    write_sheet(tmp_path / "groups.csv", ["Name", "Group"], groups)
    write_sheet(tmp_path / "marks.xlsx", ["Name", "Q1", "Q2"], [["Ann", "A", "B"]])
    return tmp_path


@pytest.mark.parametrize("shown", sorted(set(SHOWN)))
def test_command(shown, folder, ucat, passphrase, no_sync, monkeypatch):
    words = [STANDS_FOR.get(word, word) for word in shlex.split(shown)] + COMPLETED.get(shown, [])
    if len(words) == 1 and words != ["demo"]:
        words.append("--help")
    if words[0] == "import" and "quiz.xlsx" in words:
        ucat("export-bank", "quiz.txt", "-o", "quiz.xlsx")
    if any(word.endswith("quiz.sec") for word in words):
        ucat("encrypt", "quiz.txt", "--remove-plain")
        monkeypatch.setenv("UCAT_NEW_PASSPHRASE", "five other words")
    if words[0] in ("report", "export", "forget") and {"8A", "Week 1", "s-102"} & set(words):
        words[1] = school(folder / "school").path
    if words[0] in ("add-class", "roster", "add-test", "retake", "run", "serve") and "8A" in shown:
        (folder / "8A.csv").write_text("ID,Name\ns-1,Ann\n")
        ucat("add-class", "quiz.txt", "8A", "8A.csv")
        if words[0] != "add-test":
            ucat("add-test", "quiz.txt", "8A rivers", "--class", "8A")
    if words[0] == "serve":
        words += ["--host", "127.0.0.1", "--port", "0"]
        monkeypatch.setattr("ucat.web.server.Server.troubles", lambda _: [])  # it ends at once
    if words[0] == "restore":
        ucat("backup", "quiz.txt", "-o", "quiz.zip")
    if "--supervisor" not in words:
        result = ucat(*words, stdin="Ann\n" + "1\n2\n3\n" * 30)
        assert result.code == 0, result.err
        assert result.out
    elif sys.platform != "win32":
        with Terminal(*words, folder=folder) as terminal:
            assert "172 questions" in terminal.until("172 questions")


@pytest.mark.skipif(sys.platform == "win32", reason="they measure with POSIX calls")
@pytest.mark.parametrize("module", sorted(set(re.findall(r"python -m ([\w.]+)", MANUAL))))
def test_each_script_loads(module, monkeypatch):
    """They take minutes, so they are run by hand."""
    monkeypatch.setattr("os.environ", {})
    assert importlib.import_module(module).__doc__


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.relative_to(ROOT).as_posix()
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")
    ):
        linked = (page.parent / target if target else page).read_bytes()
        text = linked.decode() if anchor else ""  # a picture has no headings
        headings = re.findall(r"^#+ (.*)", text.lower(), re.M)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings
        ]


def test_the_examples_of_files_are_sound():
    bank, block, _ = re.findall(
        r"(?s)```text\n(.*?)```", (ROOT / "docs/reference/files.md").read_text("utf-8")
    )
    assert [question.key for question in parse_bank(bank).bank.questions] == [2, 2]
    assert BlockReader().read(block).answers[0].verdict == "SURPRISINGLY WRONG"


def test_the_sample_history_is_marked_as_simulated_and_fits_its_bank():
    course = Course(ROOT / "banks" / "geography.txt", SAMPLE)
    sittings = course.read_history().sittings
    scored = Results(bank=course.bank, sittings=sittings).matching
    assert SAMPLE.read_text(encoding="utf-8").startswith("SIMULATED")
    assert (len(sittings), scored.reworded, scored.removed) == (30, {}, {})
    assert not scored.answers.rescored.any()
