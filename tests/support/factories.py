"""Small people, rubrics, projects and marks."""

from grader.accounts.models import User
from grader.projects.marks import add_marks
from grader.projects.models import Item, Mark
from grader.projects.rubrics import create_project
from predictions.rubric import Rubric

PASSWORD = "chalk-and-slate-41"
LEVELS = [
    {"name": name, "points": points}
    for points, name in enumerate(["Beginning", "Developing", "Proficient", "Advanced"], start=1)
]
ESSAY_RUBRIC = Rubric.from_dict(
    {
        "title": "Persuasive essay",
        "task": "Argue for or against school uniforms.",
        "criteria": [
            {
                "name": "Ideas",
                "description": "A clear claim with support.",
                "min": 1,
                "max": 4,
                "levels": LEVELS,
            },
            {
                "name": "Style",
                "description": "Varied, exact sentences.",
                "min": 1,
                "max": 4,
                "levels": LEVELS,
            },
        ],
    }
)
PAIR_RUBRIC = Rubric.from_dict(
    {
        "title": "Two systems",
        "kind": "pair",
        "criteria": [{"name": "helpfulness", "min": -2, "max": 2, "step": 1}],
    }
)
FIRST_ERROR_RUBRIC = Rubric.from_dict(
    {"title": "Algebra", "kind": "first-error", "criteria": [{"name": "position", "min": 0, "max": 10}]}
)


def make_user(username, project=None, role=None, **fields):
    user = User(username=username, **fields)
    user.set_password(PASSWORD)
    user.save()
    if project:
        project.memberships.create(user=user, role=role)
    return user


def make_project(owner=None, rubric=ESSAY_RUBRIC, **fields):
    return create_project(rubric, owner, **fields)


def make_item(project, key, work=None, **fields):
    item = Item(project=project, key=key, **fields)
    item.set_work(work or {"text": f"Uniforms save time in the morning, says essay {key}."})
    item.save()
    project.touch()
    return item


def make_mark(item, scores, author=None, chosen=Mark.Chosen.IMPORTED, blind=True, **fields):
    mark = Mark(item=item, scores=scores, author=author, chosen=chosen, blind=blind, **fields)
    add_marks(item.project, [mark])
    item.refresh_from_db(fields=["grade", "grade_total"])
    return mark
