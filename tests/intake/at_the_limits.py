"""Run as a program by test_limits.py: each stated limit at its true size, with memory and time capped."""

import io
import json
import resource
import sys
import zipfile
from pathlib import Path

from grader.intake import bundles, limits
from grader.intake.documents import extract
from grader.intake.errors import IntakeError
from grader.intake.names.removing import ClassNames
from grader.intake.rubrics import parse_rubrics
from grader.intake.tables import read_table
from tests.support import documents as build

FOLDER = Path(sys.argv[1])


def saved(name, content):
    (FOLDER / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return FOLDER / name


def sparse(name, size):
    with (FOLDER / name).open("wb") as file:
        file.truncate(size)
    return FOLDER / name


def listing(path):
    with bundles.opened([path]) as files:
        return files


def document(name, read):
    found = extract(name, read)
    if found.fault == "unreadable":
        raise IntakeError(found.note)
    return found


def table(name, text):
    assert sum(1 for _ in read_table(saved(name, text)))


def upload_bytes(size):
    listing(sparse("a.pdf", size))


def unpacked_bytes(size):
    with zipfile.ZipFile(FOLDER / "a.zip", "w") as archive:
        archive.writestr("a.txt", "x")
        archive.getinfo("a.txt").file_size = size
    listing(FOLDER / "a.zip")


def files(count):
    listing(saved("a.zip", build.zipped({f"{number}.txt": "" for number in range(count)})))


def document_bytes(size):
    listing(sparse("a.pdf", size))[0].read()


def markup_bytes(size):
    frame = len(zipfile.ZipFile(io.BytesIO(build.docx_from_markup(""))).read("word/document.xml"))
    paragraph = "<w:p><w:pPr>" + '<w:jc w:val="left"/>' * 20 + "</w:pPr></w:p>"
    body = (paragraph * ((size - frame) // len(paragraph))).ljust(size - frame)
    document("a.docx", lambda: build.docx_from_markup(body))


def pdf_pages(count):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(None)
    for _ in range(count):
        canvas.showPage()
    document("a.pdf", canvas.getpdfdata)


def text_characters(count):
    text = ("Jane Doe, a@b " * count)[: count - 1] + "x"
    ClassNames(["Jane Doe"]).remove({"text": document("a.txt", text.encode).text}, ["doejane"], {})


def rows(count):
    table("a.csv", "text\n" + "x\n" * count)


def columns(count):
    table("a.csv", (",".join(f"c{number}" for number in range(count)) + "\n") * 2)


def json_depth(depth):
    table("a.json", '{"a":' * depth + "1" + "}" * depth)


def json_object_bytes(size):
    table("a.json", json.dumps({"items": [{"text": "x"}]}).ljust(size))


def rubric_bytes(size):
    parse_rubrics("\tNo (0)\tYes (1)\nIdeas\ta\t" + " (1" * 30_000 + " " * (size - 90_024))


def outcome(check, size):
    try:
        check(size)
    except IntakeError as error:
        return "refused" if "limit" in str(error) else str(error)
    return "read"


resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, (900_000_000, 900_000_000))
CHECKS = [upload_bytes, unpacked_bytes, files, document_bytes, markup_bytes, pdf_pages, text_characters]
CHECKS += [rows, columns, json_depth, json_object_bytes, rubric_bytes]
for check in CHECKS:
    limit = getattr(limits, check.__name__.upper())
    print(check.__name__, outcome(check, limit), outcome(check, limit + 1), flush=True)
