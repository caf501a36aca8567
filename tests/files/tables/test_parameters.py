import pytest

from ucat.errors import FaultyFile
from ucat.files.tables.parameters import read_items, read_scores

CLEAN = "item,a,b,c,topic\nQ1,1.5,-0.25,0.2,Rivers\nQ2,,1,,Seas\n"


@pytest.fixture
def table(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return tmp_path / "t.csv"

    return write


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", ";").replace(".", ","), "cp1252"),
        (
            "My items\n\n" + CLEAN.replace("item,a,b", "Item, A ,B").replace("-", "−") + ",,\n",
            "utf-8",
        ),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table, text, encoding):
    questions = read_items(table(text, encoding)).questions
    assert [(q.text, q.difficulty, q.a, q.c, q.topic) for q in questions] == [
        ("Q1", 97.5, 1.5, 0.2, "Rivers"),
        ("Q2", 110, 1, 0, "Seas"),
    ]


def test_guessing_by_ability_partial_credit_and_unread_columns(table):
    read = read_items(table("b,guess,omega,step1,step2,Slope\n0,-1.1,0.4,,,2\n1,,,0.5,1.5,2\n"))
    guessed, graded = read.questions
    assert (guessed.guess, guessed.omega, guessed.top_score) == (-1.1, 0.4, 1)
    assert (graded.top_score, graded.steps, read.unread) == (2, (-5, 5), ("Slope",))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("difficulty\n1\n", ":1: no column is titled b"),
        ("b\n", ":1: a table needs from 1"),
        ("b,b\n1,2\n", ":1: two columns are titled 'b'"),
        ("item,b\nx,104\n", ":2: b must be a number from -30 to 30 logits"),
        ("item,b\nx,1\ny,\n", ":3: b must be"),
        ("item,b\nx,nan\n", ":2: b must be"),
        ("item,b\nx,1,5\n", ":2: this row has more cells"),
        ("item,b\nx,1\nX,2\n", ":3: the item 'X' is here twice"),
        ("item,b\nx,1\nTotal,1\n", ":3: 'Total' looks like a summary"),
        ("b,a\n1,NA\n", ":2: a must be"),
        ("b,d\n1,-1.1\n", ":2: d can only be 1"),
        ("b,omega\n1,0.2\n", ":2: omega has no effect"),
        ("b,step2\n1,0.2\n", ":2: partial credit needs step1"),
    ],
)
def test_faults_name_their_row(table, text, fault):
    with pytest.raises(FaultyFile, match=fault):
        read_items(table(text))


def test_scores_are_matched_by_name_and_students_with_gaps_are_counted(table):
    read = read_scores(table("person,3,1\nA,2,1\nB,,0\nC,0,0\n"), ["1", "2", "3"], [1, 1, 2])
    assert (read.scores.tolist(), read.incomplete) == ([[1, -1, 2], [0, -1, 0]], 1)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("x,y\n1,0\n", "columns don't name the questions"),
        ("Q1,Q2\n1,4\n", ":2: Q2 needs a score from 0 to 1, not '4'"),
        ("Q1,Q2\n1,\n", "students who answered every column"),
    ],
)
def test_faulty_scores(table, text, fault):
    with pytest.raises(FaultyFile, match=fault):
        read_scores(table(text), ["Q1", "Q2"], [1, 1])
