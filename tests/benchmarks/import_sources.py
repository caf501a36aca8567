"""The same made-up questions in each format that ucat imports."""

import io
import subprocess
import zipfile
from functools import partial
from html import escape

from ucat.files.questions.gift_writer import format_gift
from ucat.files.questions.sheets.writer import question_table
from ucat.files.tables.writer import write_sheet
from ucat.records import Bank, Question


def made_up(size):
    return Bank(
        tuple(
            Question(
                n,
                f"In São Tomé, what is {n} × {n % 97} + {n * 7919 % 1013}?",
                tuple(f"About {n * (n % 97) + step}" for step in range(4)),
                n % 4 + 1,
                float(70 + n % 61),
                topic=f"Unit {n // 500}",
                explanation="Multiply first; then add.",
            )
            for n in range(1, size + 1)
        )
    )


def aiken(bank):
    blocks = (
        [q.text, *map("{}) {}".format, "ABCD", q.options), f"ANSWER: {'ABCD'[q.key - 1]}", ""]
        for q in bank.questions
    )
    return "\n".join(line for block in blocks for line in block).encode()


def moodle(bank):
    def question(q):
        answers = "".join(
            f'<answer fraction="{100 * (n == q.key)}"><text>{option}</text></answer>\n'
            for n, option in enumerate(q.options, 1)
        )
        return (
            '<question type="multichoice"><questiontext format="html">'
            f"<text><![CDATA[<p>{q.text}<sup>2</sup></p>]]></text></questiontext>\n"
            f"<single>true</single>{answers}</question>\n"
        )

    return f"<quiz>\n{''.join(map(question, bank.questions))}</quiz>".encode()


def qti(bank):
    def material(html):
        return f'<material><mattext texttype="text/html">{escape(html)}</mattext></material>'

    def item(q):
        labels = "".join(
            f'<response_label ident="{n}">{material(option)}</response_label>\n'
            for n, option in enumerate(q.options, 1)
        )
        return (
            f'<item ident="i{q.id}"><presentation>{material(f"<div>{q.text}</div>")}'
            f"<response_lid><render_choice>{labels}</render_choice></response_lid></presentation>"
            f"<resprocessing><respcondition><conditionvar><varequal>{q.key}</varequal>"
            "</conditionvar><setvar>100</setvar></respcondition></resprocessing></item>\n"
        )

    items = "".join(map(item, bank.questions))
    return f"<questestinterop><assessment>{items}</assessment></questestinterop>".encode()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def chatbot(bank):
    """Markdown, with the keys in a list at the end."""
    questions = (
        f"**{q.id}. {q.text}**\n\n" + "".join(map("- {}) {}\n".format, "ABCD", q.options))
        for q in bank
    )
    keys = (f"{q.id}. **{'ABCD'[q.key - 1]}** – {q.explanation}\n" for q in bank)
    return ("Sure!\n\n" + "\n---\n\n".join(questions) + "\n## Answers\n" + "".join(keys)).encode()


def blackboard(bank):
    def options(q):
        return (
            f"{o}\t{'correct' if n == q.key else 'incorrect'}" for n, o in enumerate(q.options, 1)
        )

    return "\n".join("\t".join(["MC", q.text, *options(q)]) for q in bank).encode()


def word(bank):
    """Numbered by Word, with the keys in bold."""
    space = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    space += " " + space.replace("xmlns", "xmlns:w")

    def paragraph(text, depth, bold=False):
        listed = f'<pPr><numPr><ilvl w:val="{depth}"/><numId w:val="1"/></numPr></pPr>'
        return f"<p>{listed}<r><rPr>{'<b/>' if bold else ''}</rPr><t>{text}</t></r></p>"

    body = "".join(
        paragraph(q.text, 0)
        + "".join(paragraph(o, 1, n == q.key) for n, o in enumerate(q.options, 1))
        for q in bank
    )
    numbering = (
        f'<numbering {space}><abstractNum w:abstractNumId="0"><lvl w:ilvl="0">'
        '<lvlText w:val="%1."/></lvl>'
        '<lvl w:ilvl="1"><numFmt w:val="lowerLetter"/><lvlText w:val="%2)"/></lvl>'
        '</abstractNum><num w:numId="1"><abstractNumId w:val="0"/></num></numbering>'
    )
    link = '<Relationship Id="n" Type="/numbering" Target="numbering.xml"/>'
    return zipped(
        {
            "word/document.xml": f"<document {space}><body>{body}</body></document>",
            "word/numbering.xml": numbering,
            "word/_rels/document.xml.rels": f"<Relationships>{link}</Relationships>",
        }
    )


def qti2(bank):
    def item(q):
        choices = map('<simpleChoice identifier="{}">{}</simpleChoice>'.format, "1234", q.options)
        return (
            '<assessmentItem><responseDeclaration identifier="R"><correctResponse>'
            f"<value>{q.key}</value></correctResponse></responseDeclaration><itemBody>"
            f'<choiceInteraction responseIdentifier="R"><prompt>{q.text}</prompt>{"".join(choices)}'
            "</choiceInteraction></itemBody></assessmentItem>"
        )

    return zipped({f"items/{q.id}.xml": item(q) for q in bank})


def no_headings(bank):
    return "\n".join(";".join([q.text, *q.options, "ABCD"[q.key - 1]]) for q in bank).encode()


def by_libreoffice(suffix, bank, folder):
    sheet(bank, folder / "made.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, "made.xlsx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / f"made.{suffix}").read_bytes()


def sheet(bank, path):
    write_sheet(path, *question_table(bank))
    return path.read_bytes()


# Each takes a bank and a scratch folder, and gives a file's bytes.
FORMATS = {
    "Aiken": lambda bank, _: aiken(bank),
    "GIFT": lambda bank, _: format_gift(bank).encode(),
    "Moodle XML": lambda bank, _: moodle(bank),
    "QTI zip": lambda bank, _: zipped({"quiz/quiz.xml": qti(bank)}),
    "CSV": lambda bank, folder: sheet(bank, folder / "made.csv"),
    "XLSX": lambda bank, folder: sheet(bank, folder / "made.xlsx"),
    "Markdown": lambda bank, _: chatbot(bank),
    "Blackboard": lambda bank, _: blackboard(bank),
    "Word": lambda bank, _: word(bank),
    "QTI 2": lambda bank, _: qti2(bank),
    "CSV, no headings": lambda bank, _: no_headings(bank),
    "ODS": partial(by_libreoffice, "ods"),
    "XLS": partial(by_libreoffice, "xls"),
}
