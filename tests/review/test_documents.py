import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from grader.review.choices import Choice, share_out
from grader.review.documents import Document
from grader.review.mathml import ATTRIBUTES, TAGS

PIECES = [
    r"\(",
    r"\)",
    r"\[",
    r"\]",
    "$",
    "$$",
    "{",
    "}",
    r"\text{",
    r"\frac",
    r"\boxed{",
    "<b>",
    "&#x3C;",
    "x",
    "^",
]
writing = st.lists(st.sampled_from([*PIECES, ". ", "\n", "So ", '"']), max_size=30).map("".join)


def parsed(markup):
    return html.fragment_fromstring(markup, create_parent="div")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<img src=x> & more", "<img src=x> & more"),
        (r"\(\text{<b>bold</b>}\)", "<b>bold</b>"),
        (r"\(\text{&#x3C;b&#x3E;}\)", "<b>"),
        (r"\(\href{https://example.org}{x} \style{color:red}{y} \class{sheet}{z}\)", "xyz"),
        (r"\(\color{white} \phantom{x}\)", "x"),
        (r"\(a_1_2\)", r"\(a_1_2\)"),
        (r"\(\newcommand{\a}{bb}\a\)", r"\(\newcommand{\a}{bb}\a\)"),
        ("It costs $5 and $6.", "It costs $5 and $6."),
    ],
)
def test_text_stays_text_inside_and_outside_formulas(text, shown):
    page = parsed(Document(text, dollars=True).html())
    assert page.text_content() == shown
    assert {element.tag for element in page.iterdescendants()} <= TAGS
    assert {name for element in page.iter() for name in element.attrib} <= {"display"}


@given(writing, writing)
def test_any_writing_gives_only_known_markup_and_steps_that_cover_it(before, quote):
    document = Document(before + quote, {0: quote}, dollars=True)
    steps = document.steps()
    assert "".join(document.text[start:end] for start, end in steps) == document.text
    for step in steps:
        for element in parsed(document.html(step)).iterdescendants():
            assert element.tag in TAGS | {"mark"}
            assert set(element.attrib) <= ATTRIBUTES | {"data-quotes"}


def test_overlapping_quotes_each_keep_their_words():
    marks = parsed(Document("one two three", {0: "one two", 1: "two three"}).html())
    assert [(mark.text, mark.get("data-quotes")) for mark in marks] == [
        ("one ", "0"),
        ("two", "0 1"),
        (" three", "1"),
    ]


def test_a_displayed_formula_stays_with_the_sentence_around_it():
    steps = ["1. Solve:\n\\[ x. Y = 1 \\]\nwhere x is real. ", "So \\[ x = 2.5 \\] ", "Done."]
    document = Document("".join(steps))
    assert [document.text[start:end] for start, end in document.steps()] == steps


def test_bars_are_shared_between_choices_by_where_they_lie():
    choices = [Choice(0.5, "", "", floor=0), Choice(2.5, "", "", floor=1)]
    share_out(choices, values=[1, 3], bars=[0.4, 0.6])
    assert [choice.chance for choice in choices] == pytest.approx([0.2, 0.8])
