import pytest

TWO = [
    ("Which is a river?", ("Nile", "Alps", "Gobi"), 1),
    ("2 + 2 is?", ("3", "4"), 2),
]
AIKEN = (
    "Which is a river?\nA. Nile\nB. Alps\nC. Gobi\nANSWER: A\n\n2 + 2 is?\nA. 3\nB. 4\nANSWER: B\n"
)
GIFT = "Which is a river? {\n=Nile\n~Alps\n~Gobi\n}\n\n2 + 2 is? {~3 =4}\n"


@pytest.mark.parametrize(
    "text",
    [
        AIKEN,
        AIKEN.replace(". ", ")")
        .lower()
        .replace("which", "Which")
        .replace("nile", "Nile")
        .replace("alps", "Alps")
        .replace("gobi", "Gobi"),
        AIKEN.replace(". ", "."),
        AIKEN.replace("\n\n", "\n\t\n"),
        AIKEN.replace("\n\n", "\n"),
        AIKEN.replace("\n", "\n\n"),
        AIKEN.replace("\n", " \r\n"),
        AIKEN.replace("\n", "\r"),
        AIKEN.replace("ANSWER: A", "Correct answer: a) Nile").replace("ANSWER: B", "Answer:4"),
        "Spring quiz\n\n1. " + AIKEN.replace("2 + 2", "2. 2 + 2"),
        AIKEN.encode("utf-16"),
        GIFT,
        GIFT.replace("\n\n", "\n"),
        GIFT.replace("Gobi\n", "Gobi\n\n"),
        GIFT.replace("\n", "\n\n"),
        GIFT.replace("=", "~="),
        GIFT.replace("river? {", "river?\n\n{"),
        GIFT.replace("river? {", "river?").replace("Gobi\n}", "Gobi"),
        "::One::\n" + GIFT.replace("\n\n2", "\n// the second\n::Two::2"),
        GIFT.replace("\n", "\r"),
        GIFT.encode("utf-8-sig"),
    ],
)
def test_slips_give_the_same_questions(questions, text):
    assert questions(text) == TWO


def test_aiken_text_that_looks_like_its_marks(questions):
    text = (
        "A. Lincoln was born in?\nA) <b> & co\nB) Kentucky, which is\na state\nANSWER: B\n"
        "E. coli is\nA) a germ\nB) a fish\nANSWER: A\n\n"
        "Read this passage.\n\nWho wrote it?\nA) Я\nB) मैं\nANSWER: A"
    )
    assert questions(text) == [
        ("A. Lincoln was born in?", ("<b> & co", "Kentucky, which is a state"), 2),
        ("E. coli is", ("a germ", "a fish"), 1),
        ("Read this passage.\n\nWho wrote it?", ("Я", "मैं"), 1),
    ]


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        ("Odd?\nA) x\nB) y\nANSWER: A, B", "several keys"),
        ("Odd?\nA) x\nB) y\nB) z\nANSWER: B", "same letter"),
        ("Why is it odd?", "no options"),
    ],
)
def test_a_bad_aiken_question_spoils_no_other(read, bad, why):
    harvest = read(AIKEN.replace("\n\n", f"\n\n{bad}\n\n"))
    assert [found.question.text for found in harvest.found] == [text for text, _, _ in TWO]
    [skipped] = harvest.skipped
    assert skipped.where == "line 7" and why in skipped.why


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        ("Odd? {=a =b ~c}", "several keys"),
        ("Odd? {~%50%a ~%50%b ~c}", "several keys"),
        ("Odd? {=a*b}", "wildcard"),
        ("Odd? {#three}", "no number"),
        ("Odd? {}", "essay"),
        ("Odd? {=a -> b =c -> d}", "matching"),
        ("Odd {=a ~b} and {=c ~d}", "several gaps"),
        ("Odd? {\n=a\n~b", "closing brace"),
        ('[html]Odd <img src\\="a.png">? {=a ~b}', "picture"),
        ("Odd? {a\n~b\n=c}", "first option"),
        ("Just words.", "description"),
    ],
)
def test_a_bad_gift_question_spoils_no_other(read, bad, why):
    harvest = read(GIFT.replace("\n\n", f"\n\n{bad}\n\n"))
    assert [found.question.text for found in harvest.found] == [text for text, _, _ in TWO]
    [skipped] = harvest.skipped
    assert skipped.where == "line 7" and why in skipped.why


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Solve: x = 2y {=x = 4 ~x = 5}", ("Solve: x = 2y", ("x = 4", "x = 5"), 1)),
        ("Pick {\n~ y = 1\n= y = 2\n}", ("Pick", ("y = 1", "y = 2"), 2)),
        ("Pick {~a=b~c}", ("Pick", ("a", "b", "c"), 2)),
        ("Size of {1, 2}? {=2 ~3}", ("Size of {1, 2}?", ("2", "3"), 1)),
        ("Is a<b and c>d? {t}", ("Is a<b and c>d?", ("True", "False"), 1)),
        ("It {~are =is} so.", ("It _____ so.", ("are", "is"), 2)),
        (r"\{\\n\}\n\# {=\~ ~\=}", ("{\\n}\n#", ("~", "="), 1)),
        ("Best? {~%50%near ~%100%right ~no}", ("Best?", ("near", "right", "no"), 2)),
    ],
)
def test_gift_marks_in_text(questions, text, question):
    assert questions(text) == [question]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Odd?\nA) x\nB) y\nANSWER:", "no key"),
        ("Odd?\nA) x\nB) y", "no key"),
        ("Odd?\nA) x\nB) y\nANSWER: D", "none of its options"),
        ("Odd?\nA) x\nB) y\nANSWER: " + "A  " * 60 + "?", "no key"),
        ("Odd? {~x ~y}", "no key"),
    ],
)
def test_a_question_with_no_key_is_a_draft(read, text, why):
    harvest = read((GIFT if "{" in text else AIKEN).replace("\n\n", f"\n\n{text}\n\n"))
    assert [found.question.key for found in harvest.found] == [1, 0, 2]
    assert harvest.found[1].question.options == ("x", "y")
    note = harvest.notes[0]
    assert note.where == "line 7" and why in note.why


@pytest.mark.parametrize(
    ("answers", "kind", "accepted"),
    [
        ("=colour =color#Yes", "text", [("colour", ""), ("color", "")]),
        ("=%50%near =7 cm", "text", [("7 cm", "")]),
        ("#1822", "number", [("1822", "")]),
        ("#3.141..3.142", "number", [("3.1415", "0.0005")]),
        ("#\n=%0%5:0#No\n=%100%-9:0.5#Yes\n~#No", "number", [("-9", "0.5")]),
    ],
)
def test_gift_typed_answers(read, answers, kind, accepted):
    [found] = read(f"What? {{{answers}}}").found
    assert found.question.kind == kind
    assert [(each.text, each.tolerance) for each in found.question.accepted] == accepted


def test_gift_category_and_feedback(read):
    harvest = read(
        "$CATEGORY: $course$/top/Default for Maths/Sums and//or products\n"
        "One? {=a #because ~b #no}\n\nTwo? {=a #yes ~b ####for all}"
    )
    assert [(f.question.topic, f.question.explanation) for f in harvest.found] == [
        ("Sums and/or products", "because"),
        ("Sums and/or products", "for all"),
    ]
