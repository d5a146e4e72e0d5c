"""Digests that released databases hold, which later code must compute identically."""

from grader.intake.versions import content_digest


def test_the_content_digest_of_a_text_with_escapes_is_unchanged():
    work = {"text": 'a"\\/\n\t\x1f\x7f é\u2028😀', "question": "Q"}

    assert content_digest(work) == "d9a5a14971e65648039ab169b2d58dbf"
