"""The same three questions, as teachers, websites and chatbots lay them out."""

import pytest

THREE = [
    ("Which river flows through Cairo?", ("Niger", "Nile", "Congo", "Zambezi"), 2),
    ("The capital of Peru is", ("Lima", "Quito", "La Paz", "Bogotá"), 1),
    ("How many sides has a hexagon?", ("Four", "Five", "Seven", "Six"), 4),
]


def laid_out(
    stem="{n}. {text}",
    option="{L}. {text}",
    right=None,
    answer="",
    *,
    labels="ABCD",
    joint="\n",
    under="\n",
    between="\n\n",
    top="",
    end="",
):
    blocks = []
    for n, (text, options, key) in enumerate(THREE, 1):
        lines = [
            (right if right and place == key else option).format(L=label, text=words)
            for place, (label, words) in enumerate(zip(labels, options, strict=True), 1)
        ]
        tail = answer.format(L=labels[key - 1], text=options[key - 1], n=n, place=key)
        blocks.append(stem.format(n=n, text=text) + under + joint.join(lines) + tail)
    return top + between.join(blocks) + end


def columns(order, gap, answer="\nAnswer: {L}"):
    blocks = []
    for n, (text, options, key) in enumerate(THREE, 1):
        a, b, c, d = (f"{'abcd'[place]}. {options[place]}" for place in order)
        blocks.append(f"{n}. {text}\n{a}{gap}{b}\n{c}{gap}{d}" + answer.format(L="ABCD"[key - 1]))
    return "\n\n".join(blocks)


ANSWER = "\nAnswer: {L}"
LAYOUTS = {
    "numbered task list": laid_out("## {text}\n", "1. [ ] {text}", "1. [x] {text}"),
    "folded answer": laid_out(answer="\n<details><summary>Answer</summary>{L}) {text}</details>"),
    "wide spaces": laid_out(option="{L}．{text}", joint="\u3000", answer="\n【答案】{L}"),
    "Thai": laid_out(labels="กขคง", answer="\nเฉลย {L}"),
    "Japanese": laid_out("問{n} {text}", "{L} {text}", labels="アイウエ", answer="\n正解 {L}"),
    "each option judged": laid_out(option="{L}. {text} - Incorrect", right="{L}. {text} - Correct"),
    "each true or false": laid_out(option="{L}. {text} (false)", right="{L}. {text} (true)"),
    "a greeting": laid_out("{text}", answer="\nANSWER: {L}", top="Here you go:\n\n"),
    "a page's foot": laid_out(answer="\nAns: {L}").replace("C. La", "\nMaps – Page 1\nC. La"),
    "keys by range": laid_out(end="\n\n参考答案\n1-3 BAD"),
    "keys with marks": laid_out(end="\n\nQ | Answer | Marks\n1 | B | 1\n2 | A | 1\n3 | D | 2"),
    "indented keys": laid_out(
        end="\n\nAnswer Section\n\n\t1.\tANS:\tB\n\t2.\tANS:\tA\n\t3.\tANS:\tD"
    ),
    "starred, Respondus": laid_out("Type: MC\n{n}) {text}", right="*{L}. {text}", labels="abcd"),
    "starred, no gaps": laid_out(option="{L}) {text}", right="* {L}) {text}", between="\n"),
    "starred, no numbers": laid_out("{text}", right="{L}. *{text}", between="\n"),
    "plus": laid_out(option="{L}) {text}", right="+{L}) {text}", labels="абвг"),
    "star after": laid_out("Q{n}: {text}", right="{L}. {text}*"),
    "correct after": laid_out(option="({L}) {text}", right="({L}) {text} (correct)", labels="abcd"),
    "correcta after": laid_out(right="{L}. {text} [Correcta]"),
    "tick after": laid_out(right="{L}. {text} ✅"),
    "arrow after": laid_out(right="{L}. {text} <-- correct"),
    "ticks and crosses": laid_out(option="❌ {L}. {text}", right="✔️ {L}. {text}"),
    "boxes": laid_out("## {text}", "* [ ] {text}", "* [X] {text}", top="# Quiz\n\n"),
    "boxes with letters": laid_out(option="- [ ] {L}) {text}", right="- [x] {L}) {text}"),
    "round boxes": laid_out("{text}", "( ) {text}", "(x) {text}"),
    "ballot boxes": laid_out(option="☐ {text}", right="☑ {text}"),
    "bold option": laid_out(option="   - {L}) {text}", right="   - **{L}) {text}**"),
    "bold text of option": laid_out("**{n}.** {text}", right="{L}. **{text}**"),
    "bold letters, one answer": laid_out(option="**{L}.** {text}", answer="\n> **Answer**: {L}"),
    "bullets": laid_out(option="- {text}", answer="\nCorrect answer: {text}"),
    "bold bullet": laid_out(option="• {text}", right="• **{text}**"),
    "chatbot": laid_out(
        "### Question {n}\n\n**{text}**",
        "{L}) {text}  ",
        answer="\n\n✅ **Correct Answer:** **{L}) {text}**\n\n**Explanation:**\nIt just is.",
        between="\n\n---\n\n",
        top="Of course! Here is a short quiz on general knowledge.\n\n## Quiz\n\n",
        end="\n\nWould you like me to make these harder?",
    ),
    "chatbot, option by option": laid_out(
        answer="\n\nThe correct answer is **{L}**.\n\nWhy the others are wrong:\n"
        "A. Not this.\nB. Nor this.\nC. Nor that."
    ),
    "chatbot, steps": laid_out(answer=ANSWER + "\nExplanation:\n1. Think.\n2. Choose."),
    "chatbot, fenced": laid_out("{text}", answer="\nANSWER: {L}", top="```\n", end="\n```\n"),
    "chatbot, labelled": laid_out("Question: {text}\nOptions:", answer="\nAnswer:\n{L}. {text}"),
    "chatbot, hidden": laid_out(
        answer="\n<details>\n<summary>Show answer</summary>\n{L}. {text}\n</details>"
    ),
    "one line": laid_out(option="({L}) {text}", labels="abcd", joint=" ", answer="\nAns. ({L})"),
    "one line, tabs": laid_out(joint="\t", right="*{L}. {text}"),
    "all on one line": laid_out(joint=" ", under=" ", answer=" Answer: {L}", between="\n"),
    "two to a line": columns([0, 1, 2, 3], "     "),
    "two to a line, one space": columns([0, 1, 2, 3], " "),
    "two columns, downwards": columns([0, 2, 1, 3], "\t"),
    "ExamView": laid_out(
        "____ {n}. {text}",
        "{L}.\t{text}",
        answer="\n\nANS:\t{L}\tPTS:\t1\tREF:\tp. 4\nOBJ:\t1.2\tKEY:\trivers | maps",
        labels="abcd",
        top="Chapter 1\n\nMultiple Choice\nChoose the best answer to each question.\n\n",
    ),
    "ExamView, keys apart": laid_out(
        end="\n\nAnswer Section\n\nMULTIPLE CHOICE\n\n1. ANS: B PTS: 1\n2. ANS: A PTS: 1\n3. ANS: D"
    ),
    "Vietnamese": laid_out("Câu {n}: {text}", answer="\nĐáp án: {L}"),
    "Russian": laid_out(option="{L}) {text}", labels="АБВГ", answer="\nПравильный ответ: {L}"),
    "Chinese": laid_out("{n}、{text}", "{L}．{text}", answer="\n【答案】{L}"),
    "Arabic": laid_out(option="{L}- {text}", labels="أبجد", answer="\nالإجابة الصحيحة: {L}"),
    "French": laid_out("Question {n} : {text}", answer="\nBonne réponse : {L}"),
    "Welsh, an unknown word": laid_out(answer="\nAteb: {L}"),
    "Estonian, with the text": laid_out("{text}", answer="\nÕige vastus: {L}) {text}"),
    "bare key": laid_out(answer="\n{L}"),
    "bare key and reason": laid_out(answer="\n{L}. {text} - see the atlas."),
    "key and reason": laid_out(answer="\nAnswer - {L}, because the atlas says so."),
    "key above the options": laid_out("{n}. {text}\nAnswer: X")
    .replace("X", "B", 1)
    .replace("X", "A", 1)
    .replace("X", "D"),
    "numbers": laid_out("{text}", labels="1234", answer="\nCorrect: {L}"),
    "numbers twice": laid_out(labels="1234", answer="\nAnswer: {L}", between="\n"),
    "numbers, starred": laid_out(option="({L}) {text}", right="({L}) {text} *", labels="1234"),
    "numbers, keys at the end": laid_out(
        option="{L}) {text}", labels="1234", end="\n\nKey\n1. 2\n2. 1\n3. 4"
    ),
    "circled": laid_out(option="{L} {text}", labels="①②③④", answer="\n정답: {L}"),
    "Roman": laid_out(option="({L}) {text}", labels=["i", "ii", "iii", "iv"], answer=ANSWER),
    "bare letters": laid_out(option="{L} {text}", answer=ANSWER),
    "no letters": laid_out(option="{text}", answer="\nAnswer: {text}"),
    "no letters, starred": laid_out(option="{text}", right="{text} ✓"),
    "a website": laid_out(labels="abcd", answer="\nView Answer\n\nAnswer: {L}\nExplanation: None."),
    "remarks": laid_out(
        answer="\nHint: think\nFrom the 2019 paper" + ANSWER + "\nPage 4", between="\n"
    ),
    "letters above options": laid_out("{n}. {text}\n1 point", "{L}\n{text}", answer=ANSWER),
    "numbers with no stops": laid_out("{n} {text}", "{L} {text}", end="\n\nAnswers\nB\nA\nD"),
    "two columns, tabs lost": columns([0, 2, 1, 3], " "),
    "semicolons": laid_out(joint="; ", answer="\n__Answer:__ {L}"),
    "no colon": laid_out(answer="\nAnswer {L}"),
    "a sentence in Finnish": laid_out(answer="\nValinta on {L}"),
    "unknown word, numbers": laid_out(option="{L}) {text}", labels="1234", answer="\nAteb: {L}"),
    "letter and remark": laid_out(answer="\n{L} - the atlas says so."),
    "dash and word": laid_out(right="{L}. {text} - Correct"),
    "key in the question": laid_out("{n}. {text} (X)")
    .replace("X", "B", 1)
    .replace("X", "A", 1)
    .replace("X", "D"),
    "a title and remarks, no gaps": laid_out(
        "{text}", answer=ANSWER + "\nSee page 11.", between="\n", top="Spring quiz\n"
    ),
    "keys and reasons in a table": laid_out(
        end="\n\n| No | Answer | Explanation |\n|-|-|-|\n| 1 | B | So |\n|2|A) Lima|So|\n|3|D||"
    ),
    "keys on one line": laid_out(end="\n\nAnswers: 1-b, 2-a, 3-d"),
    "keys with no heading": laid_out(end="\n\n1.B 2.A 3.D"),
    "keys under an unknown heading": laid_out(end="\n\nAtebion\n1) b\n2) a\n3) d"),
    "keys out of order": laid_out(end="\n\n**Answer Key:**\nQ3: D\nQ1: B\nQ2: A"),
    "keys with reasons": laid_out(
        end="\n\n### Answers\n1. **B) Nile** – It does.\n2. **A) Lima** – It is.\n3. **D) Six**"
        "\n\nGood luck!"
    ),
    "keys as texts": laid_out(end="\n\nSolutions:\n1. Nile\n2. Lima\n3. Six"),
    "keys with no numbers": laid_out("{text}", end="\n\nAnswer key: B, A, D"),
    "keys in a table": laid_out(
        end="\n\n| Question | Answer |\n|-|-|\n| 1 | B |\n| 2 | A |\n| 3 | D |"
    ),
    "keys in a wide table": laid_out(end="\n\nĐÁP ÁN\nCâu\t1\t2\t3\nĐáp án\tB\tA\tD"),
    "keys at the top": laid_out(top="Answers: 1. B 2. A 3. D\n\n"),
    "Blackboard": "\n".join(
        f"MC\t{text}\t"
        + "\t".join(f"{o}\t{'Correct' if n == key else 'Incorrect'}" for n, o in enumerate(os, 1))
        for text, os, key in THREE
    ),
}


def as_read(harvest):
    return [(f.question.text, f.question.options, f.question.key) for f in harvest.found]


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_questions(read, name):
    text = LAYOUTS[name]
    harvest = read(text)
    assert as_read(harvest) == THREE and harvest.skipped == []
    assert as_read(read(text.replace("\n", " \r\n").encode("utf-16"))) == THREE


@pytest.mark.parametrize(
    "text",
    [
        "Which?\nA. x\nB. y ✓\nAnswer: A",
        "Which?\nA. **x**\nB. y\nAnswer: B",
        "Which?\nA. x\nB. y\nAnswer: A) y",
        "Which?\nA. x\nB. y\nAnswer: A good guess",
        "Which?\nA. **x**\nB. **y**\nC. z",
        "Which?\nА) x\nБ) y\nВ) z\nAnswer: B",
        "Which?\n1) 2\n2) 4\n3) 8\nAnswer: 2",
        "Which?\nA. 5\nB. 7\nAnswer: 2",
        "Which?\nA. x\nB. y\nPunkte: 1",
        "Which?\nA. x\nB. y\nLevel: B",
        "Which?\nA. Atrium (right)\nB. Atrium (left)",
        "Which?\nA. *Homo sapiens*\nB. Man",
        "1. Which?\nA. x\nB. y\n\n1. And?\nA. x\nB. y\n\nAnswers\n1. B",
        "1. Which?\nA. x\nB. y\nAnswer: A\n\nAnswer key\n1. B",
    ],
)
def test_an_unsure_key_is_never_guessed(read, text):
    harvest = read(text)
    assert harvest.found and all(found.question.is_draft for found in harvest.found)
    assert any("draft" in note.why for note in harvest.notes)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Who?\nA. John B. Watson\nB. Freud\nAnswer: A", ("Who?", ("John B. Watson", "Freud"), 1)),
        (
            "Germ?\nA. x\nB. y\nC. z\nD. Listeria and E. coli\nAnswer: D",
            ("Germ?", ("x", "y", "z", "Listeria and E. coli"), 4),
        ),
        ("Type?\nA. char *\nB. int\nAnswer: B", ("Type?", ("char *", "int"), 2)),
        ("2**3**2 or a*b*c?\nA. *\nB. **\nAnswer: B", ("2**3**2 or a*b*c?", ("*", "**"), 2)),
        ("What?\nA. A wall\nB. A cell\nAnswer: A cell", ("What?", ("A wall", "A cell"), 2)),
        ("Vitamin?\nA. C\nB. A\nC. B\nAnswer: A", ("Vitamin?", ("C", "A", "B"), 1)),
        ("Sum?\nA. 1.5\nB. -2.5\nAnswer: -2.5", ("Sum?", ("1.5", "-2.5"), 2)),
        (
            "1. Consider:\n1. It is hot.\n2. It is dry.\nWhich hold?\n(a) 1 only\n(b) Both\nAns: b",
            ("Consider:\n1. It is hot.\n2. It is dry.\nWhich hold?", ("1 only", "Both"), 2),
        ),
        (
            "Consider:\nI. Hot\nII. Dry\nA. I only\nB. II only\nAnswer: B",
            ("Consider:\nI. Hot\nII. Dry", ("I only", "II only"), 2),
        ),
        (
            "7. Which hold?\na) Hot\nb) Dry\nA. a and b\nB. None\nAnswer: A",
            ("Which hold?\na) Hot\nb) Dry", ("a and b", "None"), 1),
        ),
        (
            "1. Output?\n```python\nif a:\n    b(1)  # x\n```\nA. 1\nB. 2\nAnswer: B",
            ("Output?\nif a:\n    b(1)  # x", ("1", "2"), 2),
        ),
        (
            "Mammal?\nA. Whale\nB. Bat\nC. Both A and B\nAnswer: C",
            ("Mammal?", ("Whale", "Bat", 'Both "Whale" and "Bat"'), 3),
        ),
        ("Group?\nA. A\nB. B\nC. A and B\nAnswer: C", ("Group?", ("A", "B", "A and B"), 3)),
        (
            "Many?\n" + "".join(f"{x}. {x}{x}\n" for x in "abcdefghi") + "Answer: i",
            ("Many?", tuple(x + x for x in "abcdefghi"), 9),
        ),
        (
            "The answer is blowing in the wind. Who sang it?\nA. Dylan\nB. Cash\nAnswer: A",
            ("The answer is blowing in the wind. Who sang it?", ("Dylan", "Cash"), 1),
        ),
    ],
)
def test_text_that_looks_like_a_mark(questions, text, question):
    assert questions(text) == [question]
    assert questions(f"{text}\n\n{text}") == [question] * 2


def test_every_stray_line_is_named(read):
    harvest = read(
        "Spring test\nName: ______\n\n1. One?\nA. x\nB. y\nSee the atlas\nAnswer: A\n\n"
        "Part two\n\n2. Two?\nA. x\n@ Not so\n*B. y\n\nThe end"
    )
    assert as_read(harvest) == [("One?", ("x", "y"), 1), ("Two?", ("x", "y"), 2)]
    named = [note.text for note in harvest.notes]
    assert named == [
        "Spring test",
        "Name: ______",
        "See the atlas",
        "Part two",
        "@ Not so",
        "The end",
    ]


def test_a_line_that_could_go_either_way_is_named(read):
    harvest = read(
        "One?\nA. x\nB. y\nturn over\nAnswer: A\nIt is so.\nTwo?\nA. x\nOr z\nB. y\nKey: A"
    )
    assert as_read(harvest) == [("One?", ("x", "y"), 1), ("It is so.\nTwo?", ("x Or z", "y"), 1)]
    assert [note.text for note in harvest.notes] == ["turn over", "Or z", "It is so."]


def test_parts_that_number_from_one_again(questions):
    part = "1. {}?\nA. x\nB. y\n2. {}?\nA. x\nB. y\n\n"
    one, two = part.format("One", "Two"), part.format("Three", "Four")
    for text in (
        f"{one}Answers\n1. B\n2. A\n\n{two}Answers\n1. A\n2. B",
        f"{one}{two}Answers\nPart 1\n1. B\n2. A\n\nPart 2\n1. A\n2. B",
    ):
        assert [key for _, _, key in questions(text)] == [2, 1, 1, 2]


def test_typed_answers_and_true_or_false(read):
    harvest = read(
        "1. What is 7 × 8?\nAnswer: 56\n2. How long is it?\nAnswer: 12.5 cm\n\n"
        "3. The sun is a star.\nAnswer: True\n4. Spell it.\nAns: colour; color\n"
        "5. Bats are birds. (False)\n6. Pick.\nA. x\n*B. y\n7. Discuss the causes of the war.\n"
        "8. Why?\nAnswer: Because the axis of the Earth is tilted."
    )
    found = [each.question for each in harvest.found]
    assert [([a.text for a in q.accepted], q.unit, q.key) for q in found] == [
        (["56"], "", 0),
        (["12.5"], "cm", 0),
        ([], "", 1),
        (["colour", "color"], "", 0),
        ([], "", 2),
        ([], "", 2),
    ]
    assert found[4].text == "Bats are birds."
    assert [each.text for each in harvest.skipped] == ["Discuss the causes of the war.", "Why?"]


@pytest.mark.parametrize(
    "text",
    [
        "Q: 2 + 2?\nAnswer: 4\n\nQ: 3 + 3?\nAnswer: 6",
        "2 + 2?\nAnswer: 4\n3 + 3?\nAnswer: 6",
        "Q: 2 + 2?\nA: 4\n\nQ: 3 + 3?\nA: 6",
        "1. 2 + 2?\n2. 3 + 3?\n\nAnswers\n1. 4\n2. 6",
    ],
)
def test_a_list_of_typed_questions(read, text):
    found = [each.question for each in read(text).found]
    assert [(q.text, q.accepted[0].text) for q in found] == [("2 + 2?", "4"), ("3 + 3?", "6")]


def test_a_passage_goes_with_the_questions_that_it_names(read):
    story = "Maria moved to Leeds last spring. At first she found the weather hard to bear."
    text = laid_out(answer=ANSWER, top=f"Read the text and answer questions 1 to 2.\n\n{story}\n\n")
    harvest = read(text)
    assert as_read(harvest) == THREE
    assert [f.question.passage and f.question.passage.text for f in harvest.found] == [
        story,
        story,
        None,
    ]


def test_blackboards_other_kinds(read):
    harvest = read(
        "TF\tIt is.\tfalse\nNUM\tHow many?\t4.5\t0.1\nFIB\tSpell it.\tgrey\tgray\n"
        "ESS\tDiscuss.\nMA\tWhich?\tx\tcorrect\ty\tcorrect"
    )
    found = [each.question for each in harvest.found]
    assert [(q.key, len(q.accepted)) for q in found] == [(2, 0), (0, 1), (0, 2)]
    assert [each.why.partition(":")[0] for each in harvest.skipped] == [
        "another kind",
        "several keys",
    ]


@pytest.mark.parametrize(
    "names", [("C. S. Lewis", "J. R. R. Tolkien", "A. A. Milne"), ("Ann C. Li", "Bo F. Oz", "Cy")]
)
def test_initials_are_not_the_letters_of_options(questions, names):
    assert questions("Who?\nA. {}\nB. {}\nC. {}\nAnswer: B".format(*names)) == [("Who?", names, 2)]


@pytest.mark.parametrize(
    ("answer", "forms", "unit"),
    [
        ("3 / 4", ["3/4"], ""),
        ("1 1 / 2 cm", ["1 1/2"], "cm"),
        ("12 m / s", ["12"], "m/s"),
        ("0.5 / 1/2", ["0.5", "1/2"], ""),
        ("grey / gray", ["grey", "gray"], ""),
        ("grey|gray", ["grey", "gray"], ""),
        ("|x|", ["|x|"], ""),
        ("P(A|B)", ["P(A|B)"], ""),
        ("2 or 3", ["2", "3"], ""),
        ("10 or more", ["10 or more"], ""),
    ],
)
def test_one_answer_is_not_taken_for_two(read, answer, forms, unit):
    _, found = read(f"1. Which?\nA. x\nB. y\nAnswer: A\n\n2. What is it?\nAnswer: {answer}").found
    assert ([each.text for each in found.question.accepted], found.question.unit) == (forms, unit)


@pytest.mark.parametrize(
    "source", ["NUM\tHow many?\t12,000\t1", "How many? {#-12,000}", "How many? {#1,000..2,000}"]
)
def test_another_tools_twelve_thousand_is_not_taken_for_twelve(read, source):
    harvest = read(source)
    assert harvest.found == []
    assert "can be read two ways" in harvest.skipped[0].why


def test_a_lone_dash_is_no_key_to_an_empty_option(read):
    (found,) = read("1. Which?\nA) x\nB) y\nC)\n-\n").found
    assert (found.question.options, found.question.is_draft) == (("x", "y"), True)
