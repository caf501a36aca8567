from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ucat.formulas import as_html, readable


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (r"Is \(\frac{1}{2} \times x^2\) odd?", "Is 1/2 × x² odd?"),
        (r"$\frac{a+b}{2c}$", "(a + b)/(2c)"),
        (r"\(\frac{1}{2}x\)", "(1/2)x"),
        (r"\(2\frac{1}{3}\)", "2 1/3"),
        (r"\(6 \div \frac{1}{2}\)", "6 ÷ (1/2)"),
        (r"\(\frac{\frac{1}{2}}{3}\)", "(1/2)/3"),
        (r"\(\left(\frac{1}{2}\right)^3\)", "(1/2)³"),
        (r"\(\sqrt{b^2-4ac}\)", "√(b² − 4ac)"),
        (r"\(\sqrt{2}x\)", "√2 x"),
        (r"\(\sqrt[3]{27}\)", "³√27"),
        (r"\(-3 \le x_1\)", "−3 ≤ x₁"),
        (r"\(2^{a+b}\)", "2^(a+b)"),
        (r"\(\sin 30^\circ\)", "sin 30°"),
        (r"\(\text{H}_2\text{O}\)", "H₂O"),
        (r"\(50% + 5\%\)", "50% + 5%"),
        (r"$$\pi r^2$$ and $x$.", "πr² and x."),
        (r"It costs $5, and $y = 2x$.", "It costs $5, and y = 2x."),
    ],
)
def test_a_formula_reads_as_it_means(typed, read):
    assert readable(typed) == read


@pytest.mark.parametrize(
    "text",
    [
        "Pens cost $5 and pads $10.",
        "From $5-$10, or $3.50/$4",
        "Is $5 more than 6$?",
        "US$ 5 or A$ 7",
        "=SUM($A$1:$B$2)",
        "echo $HOME/$USER $$",
        r"The pattern \(\d+\)",
        r"\(\frac{1}\) and \(\nosuchthing{x}\)",
        r"\(\newcommand{\a}{\a\a}\a\)",
    ],
)
def test_money_code_and_broken_formulas_stay_as_typed(text):
    assert readable(text) == text


def test_a_page_gets_mathml():
    page = ElementTree.fromstring("<p>" + as_html(r"a < b: $\frac{1}{x}$") + "</p>")
    assert page.text == "a < b: "
    assert list(page.find("math//mfrac").itertext()) == ["1", "x"]


PIECES = [r"\text{", r"\href{javascript:x}", r"\style{a}", r"\color{", "<script>", "&lt;b&gt;"]
PIECES += ["{", "}", "^", "_", '"', "x", r"\frac", r"\sqrt", r"\hspace{", r"\)", r"\("]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_no_formula_puts_anything_but_mathml_in_a_page(pieces):
    text = r"\(" + "".join(pieces) + r"\)"
    readable(text)
    for node in ElementTree.fromstring(f"<m>{as_html(text)}</m>").iter():
        assert node.tag.startswith("m")
        assert not {"href", "style", "class"} & set(node.attrib)
