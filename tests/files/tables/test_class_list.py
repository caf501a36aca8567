import pytest
from openpyxl import Workbook

from ucat.errors import FaultyFile
from ucat.files.tables.class_list import class_list_in, read_class_list

ANN, BEN = ("Ann Li", "S101", "ann@x.example"), ("Ben Oz", "S102", "ben@x.example")
NAMES_ONLY = [("Ann Li", "", ""), ("Ben Oz", "", "")]
NO_IDS = [("Ann Li", "", "ann@x.example"), ("Ben Oz", "", "ben@x.example")]


@pytest.mark.parametrize(
    ("text", "students"),
    [
        ("Ann Li\n\n  Ben   Oz \n", NAMES_ONLY),
        ("Name\nAnn Li\nBen Oz", NAMES_ONLY),
        ("1. Ann Li\n2. Ben Oz", NAMES_ONLY),
        ("1\tAnn\tLi\n2\tBen\tOz", NAMES_ONLY),
        ("Ann,Li\nBen,Oz", NAMES_ONLY),
        ("Year 8, spring\nSurname;Name;Mark\nLi;Ann;7\nOz;Ben;9", NAMES_ONLY),
        ("Li, Ann\nOz, Ben", [("Li, Ann", "", ""), ("Oz, Ben", "", "")]),
        ("Ann, Ben, Cy", [("Ann", "", ""), ("Ben", "", ""), ("Cy", "", "")]),
        ("Sam\nSam\nS1", [("Sam", "", ""), ("Sam", "", ""), ("S1", "", "")]),
        ("Ann Li <ann@x.example>\nBen Oz (ben@x.example)", NO_IDS),
        ("S101,Ann Li,ann@x.example\nS102,Ben Oz,ben@x.example\n" * 2, [ANN, BEN]),
        ("Ann Li <ann@x.example>; Ben Oz <ben@x.example>", NO_IDS),
        ("Nr,Oppilas\n1,Ann Li\n2,Ben Oz\n3,Cy", [*NAMES_ONLY, ("Cy", "", "")]),
        ("Name,Parent's email\nAnn Li,li@x.example\nBen Oz,oz@x.example\nTotal: 2", NAMES_ONLY),
        ("Adı,Soyadı,E-posta adresi\nAnn,Li,ann@x.example\nBen,Oz,ben@x.example", NO_IDS),
        ("Imię,Nazwisko,E-mail\nAnn,Li,ann@x.example\nBen,Oz,ben@x.example", NO_IDS),
        ("Ann,Li,none\nBen,Oz,ben@x.example", [NAMES_ONLY[0], NO_IDS[1]]),
        (
            "Prénom,Nom de famille,Numéro d’identification,Adresse de courriel\n"
            "Ann,Li,S101,ann@x.example\nBen,Oz,S102,ben@x.example",
            [ANN, BEN],
        ),
        (
            "Apellidos,Nombre,Dirección de correo electrónico,Tarea\nFecha,,,2 mar\nPuntos,,,100\n"
            "Li,Ann,ann@x.example,90\nOz,Ben,ben@x.example,",
            NO_IDS,
        ),
        (
            "LastName,FirstName,ID,SIS User ID,SIS Login ID\nLi,Ann,51,S101,ann@x.example\n"
            "Oz,Ben,52,S102,ben@x.example\nStudent,Test,53,,a1b2",
            [ANN, BEN],
        ),
        (
            'name,canvas_user_id,user_id,login_id\n"Li, Ann",51,S101,ann@x.example\n'
            '"Oz, Ben",52,S102,ben@x.example',
            [ANN, BEN],
        ),
        (  # Moodle's export of grades
            '"First name","Last name","ID number",Institution,Department,"Email address",Total\n'
            "Ann,Li,S101,,,ann@x.example,-\nBen,Oz,S102,,,ben@x.example,7",
            [ANN, BEN],
        ),
        (  # Canvas's
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n,,,,,Manual Posting\n"
            '    Points Possible,,,,,10\n"Li, Ann",51,S101,ann@x.example,8A,9\n'
            '"Oz, Ben",52,,ben,8A,\n"Student, Test",53,,a1b2c3,8A,',
            [ANN, ("Ben Oz", "52", "")],
        ),
        (  # Google Classroom's, as a download and as a sheet
            "Last Name,First Name,Email Address,Quiz\nDate,,,4-Jan\nPoints,,,100\n"
            "Li,Ann,ann@x.example,90\nOz,Ben,ben@x.example,",
            NO_IDS,
        ),
        (
            "8A Science,,,4 Jan\n,,,Quiz\nOpen Classroom,,,100\nClass average,,,90\n"
            "Ann,Li,ann@x.example,90\nBen,Oz,ben@x.example,100",
            NO_IDS,
        ),
    ],
)
def test_lists_as_teachers_have_them(text, students):
    assert [(each.name, each.id, each.email) for each in class_list_in(text)] == students


def test_a_workbook_with_numbers_for_ids_and_extra_time(tmp_path):
    book = Workbook()
    for row in (["ID", "Student", "Extra time"], [7, "Zoë", "25%"], [8, "Ben", 10], [9, "Cy"]):
        book.active.append(row)
    book.save(tmp_path / "8A.xlsx")
    found = read_class_list(tmp_path / "8A.xlsx")
    assert [(each.id, each.extra_minutes, each.extra_percent) for each in found] == [
        ("7", 0, 25),
        ("8", 10, 0),
        ("9", None, None),
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Name,ID\n", "no students"),
        ("Name,ID\nAnn,1\nBen,1", "3: Ben has the ID 1, as Ann does"),
        ("Name,Extra time\nAnn,yes", "2: give extra time in minutes"),
        ("Ann\n" * 6000, "at most 5,000"),
    ],
    ids=range(4),
)
def test_faults_name_their_row(text, said):
    with pytest.raises(FaultyFile, match=said):
        class_list_in(text)
