"""A marked class, and a way to run a search against a judge that is a plain function."""

import json
import random
import re
from collections import Counter

from predictions import evolution
from predictions.evolution import Example, Reflect
from predictions.judgement import Judgement
from predictions.rubric import Rubric
from tests.support import model_calls as calls

RUBRIC = Rubric.from_dict({"title": "Essay", "criteria": [{"name": "Ideas", "min": 0, "max": 10}]})
WORDS = ["river", "garden", "window", "market", "pencil", "winter", "harbour", "lantern", "meadow", "engine"]
SHOWN_ERROR = re.compile(r"judge ([\d.]+), person ([\d.]+).*?\n<text-\w+>\n(.*?)\n</text-", re.DOTALL)


def marked_class(size, seed=0, words=40):
    """Every third essay spells "colour" the British way. Each states the quality that its marker saw."""
    lot = random.Random(seed)
    examples = []
    for number in range(size):
        share = round(lot.uniform(0.4, 1), 2)
        spelling = "colour" if number % 3 == 0 else "color"
        text = f"{' '.join(lot.choices(WORDS, k=words))} {spelling} quality={share}"
        examples.append(Example(f"essay-{number}", {"text": text}, {"Ideas": round(10 * share, 1)}))
    return examples


def prejudiced(call):
    """Marks down one spelling unless told not to. It can learn which one only from the errors it is shown."""
    if not call.criteria:
        return None
    if not call.is_reflection:
        share = calls.quality(call.text)
        if "Reward brevity" in call.guidance:
            return calls.judgement(call, 1.2 - share)
        penalised = "colour" in call.text and "colour" not in call.guidance
        return calls.judgement(call, round(share - 0.4 * penalised, 1))
    if "Reward brevity" not in call.prompt:
        return calls.guidance("Reward brevity.")
    evidence = Counter()
    for judge, person, text in SHOWN_ERROR.findall(call.prompt):
        evidence.update(dict.fromkeys(text.split(), 1 if float(person) > 1.25 * float(judge) else -1))
    return calls.guidance(f"Do not penalise the word {evidence.most_common(1)[0][0]}.")


def search(examples, score, reflect, rubric=RUBRIC, **options):
    """The outcome, and the requests of each step. `score` returns a number, a Judgement or None."""
    by_key = {example.key: example for example in examples}

    def answer(request):
        if isinstance(request, Reflect):
            return reflect(request)
        said = score(by_key[request.key], request)
        return Judgement({rubric.names[0]: [said]}) if isinstance(said, int | float) else said

    steps = []
    state, requests = evolution.start(rubric, examples, **options)
    while requests:
        steps.append(requests)
        stored = json.loads(json.dumps(state, allow_nan=False))
        state, requests = evolution.step(rubric, examples, stored, [answer(request) for request in requests])
    return evolution.outcome(state), steps
