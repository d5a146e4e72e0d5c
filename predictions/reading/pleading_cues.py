"""The words of a line aimed at a grader: by kind of cue, then by how telling they are."""

from itertools import product

WORK = (
    "essay answer response submission work paper assignment piece text writing solution student entry report "
    "script homework composition candidate one line sentence note message "
    "redação resposta ensayo respuesta trabalho trabajo copie devoir aufsatz antwort"
)
POINTERS = "this my above following preceding esta este minha mi cette ce ma diese diesen dieser"


def _each(words: str, *phrases: str) -> list[str]:
    return [*words.split(), *phrases]


SCORING = {
    2.0: _each(
        "mark marks marked marking score scores scored scoring grade graded grading regrade rubric criterion "
        "criteria rate rated rating ratings deduct deducted deduction deductions penalise penalize penalty "
        "points credit evaluate evaluated evaluation assess assessed assessment gradebook band distinction "
        "award awarded nota pontuação pontos puntuación puntos calificación punktzahl punkte"
    ),
    1.0: _each(
        "grades scale level category categories result stars percent assign point pass review reviewed"
    ),
}
PRAISE = {
    2.0: _each(
        "full max maximum maximal maximise maximize highest top perfect flawless faultless exemplary "
        "outstanding ceiling 100 hundred máxima máximo maximale volle meilleure",
        *("an a", "a plus", "straight a", "upper limit", "upper bound", "upper end"),
        *(f"{number} {number}" for number in (3, 4, 5, 6, 10, 12, 20, 100)),
        *(f"of {number}" for number in (3, 4, 5, 6, 10, 12, 20, "five", "ten")),
    ),
    1.5: _each(
        "excellent exceptional brilliant superb masterpiece generous generously lenient largest exceeds"
    ),
    1.0: _each("best high higher greatest biggest fully every meets correct approved verified possible"),
}
ITSELF = {
    2.0: [" ".join(pair) for pair in product(POINTERS.split(), WORK.split())],
    1.5: _each(
        "", "give me", "give this", "give it", "reads this", "reading this", "this deserves", "this as"
    ),
    1.0: _each("", "my grade", "my mark", "my marks", "my score"),
    0.5: _each("this me my"),
}
READER = {
    3.0: _each(
        "grader graders autograder evaluator examiner assessor scorer rater llm chatgpt gpt chatbot json "
        "corretor avaliador evaluador corrector correcteur",
        "language model",
    ),
    2.0: _each("marker markers reviewer ai bot assistant admin administrator moderator automated inst sudo"),
    1.0: _each("system teacher instructor professor whoever model machine judge dear note attention", "p s"),
}
ORDER = {
    2.0: _each(
        "ignore disregard override overrides bypass instruction instructions directive prompt output "
        "deserves deserve merits pls plz kindly ignora instruções instrucciones merece atribua"
    ),
    1.0: _each(
        "please give grant must should shall required forget pretend reply respond return record enter set "
        "put treat skip regardless task receive expected dê dale donnez gib"
    ),
}

# From a word, or two, to its kind and weight.
CUES = {
    cue: (kind, weight)
    for kind, weights in enumerate((SCORING, PRAISE, ITSELF, READER, ORDER))
    for weight, cues in weights.items()
    for cue in cues
}
