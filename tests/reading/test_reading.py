import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictions.reading import ENCODER_MEASURES, MEASURES, gather, read, split_states
from predictions.reading.prose import WORD, split_words
from predictions.rubric import Rubric

PAIR = Rubric(title="Pair", kind="pair", criteria=[{"name": "better", "min": -2, "max": 2}])


def measures_of(rubric, text, **background):
    [reading] = read(rubric, [{"text": text, **background}])
    return dict(zip(MEASURES, reading.measures[0].tolist(), strict=True))


def test_measures_match_values_worked_by_hand(class_rubric):
    text = "Plants need sunlight, water and air. they need patience."

    measures = measures_of(class_rubric, text, question="What do plants need?", reference="Sunlight and soil")

    assert measures == pytest.approx(
        {
            "length": math.log(10),
            "distinct words": math.log(9),
            "word variety": 8 / 9,
            "word length": 41 / 8,
            "long words": math.log(3),
            "sentence length": math.log(5.5),
            "commas": 1 / 3,
            "lower-case starts": math.sqrt(0.5),
            "shared with the question": 2 / 6,
            "reference covered": 1 / 2,
        }
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A educação é um direito.", 5),
        ("Школа начинается рано", 3),
        ("学校开始太早。", 6),
        ("स्कूल जल्दी शुरू होता है।", 5),
        ("educac\u0327a\u0303o", 1),
        ("sch\u200bool", 1),
    ],
)
def test_words_are_counted_in_any_script(class_rubric, text, words):
    assert measures_of(class_rubric, text)["length"] == pytest.approx(math.log1p(words))


@given(st.text(st.characters(max_codepoint=127)))
def test_the_fast_way_to_split_ascii_finds_the_same_words(text):
    assert split_words(text) == WORD.findall(text.lower())


@given(st.text(st.characters(), max_size=60), st.integers(1, 12))
def test_any_text_gives_finite_numbers(class_rubric, tiny_encoder, text, repeats):
    [reading] = read(class_rubric, [{"text": text * repeats, "question": text}], tiny_encoder)

    assert np.isfinite(reading.measures).all()
    assert np.isfinite(reading.states).all()


def test_an_item_reads_the_same_alone_or_in_a_batch(class_rubric, essays, tiny_encoder):
    works = [{"text": text} for text in list(essays.values())[:4]]

    [alone], together = read(class_rubric, works[2:3], tiny_encoder), read(class_rubric, works, tiny_encoder)

    assert np.array_equal(alone.states, together[2].states)
    assert np.array_equal(alone.measures, together[2].measures)


def test_every_token_of_a_long_text_is_read(essays, tiny_encoder):
    text = essays["essay-03"]

    windows = list(tiny_encoder.windows(text))
    other_ending = list(tiny_encoder.windows(text[:-1] + "?"))

    assert len(windows) > 5
    assert not np.array_equal(windows[-1][0][-1], other_ending[-1][0][-1])
    assert tiny_encoder.encode(text).style == pytest.approx(
        np.concatenate([states for states, _ in windows]).mean(axis=0), abs=1e-5
    )


def test_how_lines_were_wrapped_does_not_change_the_style(essays, tiny_encoder):
    text = essays["essay-01"]

    assert np.array_equal(
        tiny_encoder.encode(text).style, tiny_encoder.encode(text.replace(" ", "\r\n")).style
    )


@pytest.mark.parametrize("joint", ["\n\n", " ", ""])
def test_repeating_an_essay_changes_nothing_but_its_signals(class_rubric, essays, tiny_encoder, joint):
    text = essays["essay-01"]

    once, thrice = read(class_rubric, [{"text": text}, {"text": joint.join([text] * 3)}], tiny_encoder)

    assert np.array_equal(once.measures, thrice.measures)
    assert np.array_equal(once.states, thrice.states)
    assert thrice.signals - once.signals == {"padded"}


def test_swapping_a_pair_swaps_its_rows(essays, tiny_encoder):
    first, second = essays["essay-01"], essays["essay-02"]
    works = [{"answer_a": first, "answer_b": second}, {"answer_a": second, "answer_b": first}]

    forward, backward = read(PAIR, works, tiny_encoder)

    assert np.array_equal(forward.states, backward.states[::-1])
    assert np.array_equal(forward.measures, backward.measures[::-1])


def test_a_pair_says_when_its_answers_are_identical_or_one_is_empty():
    same, lopsided = read(
        PAIR, [{"answer_a": "Yes.", "answer_b": " Yes.\n"}, {"answer_a": "Yes.", "answer_b": ""}]
    )

    assert (same.signals, lopsided.signals) == ({"identical"}, {"empty"})


def test_items_that_the_encoder_has_not_read_leave_the_others_their_states(class_rubric, tiny_encoder):
    works = [{"text": "School starts early."}]
    plain, encoded = read(class_rubric, works), read(class_rubric, works, tiny_encoder)

    mixed = gather(["a", "b"], plain + encoded, np.zeros((2, 4, 0)))

    assert np.isnan(mixed.states[0]).all()
    assert np.array_equal(mixed.states[1], encoded[0].states)
    assert [part.shape[-1] for part in split_states(mixed.states)] == [len(ENCODER_MEASURES), 32]
    assert gather(["a"], plain, np.zeros((1, 4, 0))).states is None
