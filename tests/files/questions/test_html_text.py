import pytest

from ucat.files.questions.html_text import readable
from ucat.files.questions.reasons import UnusableQuestion


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("x<sup>2</sup> + H<sub>2</sub>O", "x² + H₂O"),
        ("2<sup>x+y</sup>, a<sub>k</sub>, the 4<sup>th</sup>", "2^(x+y), a_k, the 4th"),
        ('10<span style="vertical-align: super">-3</span>', "10⁻³"),
        ("<p>one\n two</p><p>three<br>four<br></p>", "one two\nthree\nfour"),
        ("a &lt; b &amp;&nbsp;c<d", "a < b & c<d"),
        ("<pre>if x:\n    y()</pre>", "if x:\n    y()"),
        ('<ol type="I"><li>one<li>two</ol><ul><li>x</li></ul>', "I. one\nII. two\n- x"),
        ("<table><tr><td>1<td>2<tr><td>3<td><p>4</p></table>", "1 | 2\n3 | 4"),
        ("She <u>ran</u> <b>far</b>", "She _ran_ far"),
        ("The bold word: <b>far</b>", "The bold word: *far*"),
        ("a<!-- <img> --><style>p {}</style><script>x()</script>b", "ab"),
        (
            "<math><mfrac><mn>1</mn><mrow><mi>x</mi><mo>+</mo><mn>1</mn></mrow></mfrac></math>",
            "(1/(x+1))",
        ),
        ('<img class="equation_image" data-equation-content="x^2 \\le 4">', r"\(x^2 \le 4\)"),
        (r"\(\int_0^1 x\)", r"\(\int_0^1 x\)"),
        ("<p>In base64, how many bits?</p>", "In base64, how many bits?"),
        ("<p>Decode data:;base64,SGk= by hand.</p>", "Decode data:;base64,SGk= by hand."),
        ("<b>" * 5000 + "deep", "deep"),
    ],
)
def test_html_keeps_its_meaning(html, text):
    assert readable(html, "html") == text


@pytest.mark.parametrize(
    "html", ['<img src="a.png" alt="a<b">', "<audio></audio>", '<a href="a.mp3">Listen</a>']
)
def test_media_leave_a_question_out_but_not_its_feedback(html):
    with pytest.raises(UnusableQuestion, match="it needs a"):
        readable(f"See {html}", "html")
    assert readable(f"See {html}", "html", essential=False) == "See"


def test_typed_angle_brackets_survive_where_no_html_is_declared():
    assert readable("What does <b> do?", "moodle") == "What does <b> do?"
    assert readable("<i>x</i>", "plain") == "<i>x</i>"
