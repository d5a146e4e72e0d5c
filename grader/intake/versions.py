"""The texts that an item has had, and knowing one when it comes again."""

import hashlib

from grader.intake.documents import Extract
from grader.intake.models import Version
from grader.projects.models import Item, Project
from predictions.json_codec import encode_json
from predictions.kinds import Work

# The item that now holds each text, by the id that the text came under and its digest.
Owners = dict[tuple[str, str], Item]


def content_digest(work: Work) -> str:
    """Of the work as it came. An item's own digest is of the work with names removed."""
    return hashlib.sha256(encode_json(dict(sorted(work.items())))).hexdigest()[:32]


def version_of(label: str, read: Extract) -> Version:
    work = {"text": read.text}
    digest = content_digest(work if read.text else {"label": label, "note": read.note})
    return Version(label=label[-255:], digest=digest, fault=read.fault or "", note=read.note, work=work)


def keep_present_version(item: Item) -> None:
    """A table's row has no version of its own until there is another to choose from."""
    if any(item.work.values()) and not item.versions.filter(used=True).exists():
        item.versions.create(
            label="Earlier version", digest=content_digest(item.work), work=item.work, used=True
        )


def owners(project: Project) -> Owners:
    found = Version.objects.filter(item__project=project).exclude(came_as="").select_related("item")
    return {(each.came_as, each.digest): each.item for each in found.only("came_as", "digest", "item__key")}
