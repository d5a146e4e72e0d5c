"""In a browser: from the class's zip, through marking and approval, to her own gradebook filled in."""

import csv
import io

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.documents import canvas_zip
from tests.support.runs import connect, quality_of
from tests.support.work import drain

NAMES = ["Jane Doe", "José Núñez", "Ada Obi", "Wei Chen", "Sam Lee", "Mira Patel", "Omar Aziz", "Eva Novak"]
HEADER = (
    "Student,ID,SIS Login ID,Section,Quiz (70),Essay 1 (71),Current Score\r\n"
    "    Points Possible,,,,10.00,100.00,(read only)\r\n"
)


def essay(number):
    return f"Uniforms save time, for reason {number}: nobody has to choose. quality={quality_of(number):.2f}"


def gradebook(grades):
    """Jane's Canvas id is another than in the zip, so that she must be asked about."""
    rows = io.StringIO()
    for number, name in reversed(list(enumerate(NAMES))):
        first, last = name.split()
        canvas_id = 4800 + number if number else 5999
        cells = [
            f"{last}, {first}",
            canvas_id,
            first.lower(),
            "Period 1",
            "9.50",
            grades.get(number, ""),
            "95.00",
        ]
        csv.writer(rows).writerow(cells)
    return (HEADER + rows.getvalue()).encode("utf-8-sig")


def upload(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def test_a_canvas_zip_becomes_her_filled_gradebook(page, project, server):
    connect(project, server)
    here = f"/projects/{project.pk}"
    page.goto(f"{here}/items/")
    submissions = canvas_zip([(name, 4800 + number, essay(number)) for number, name in enumerate(NAMES)])
    page.get_by_label("Drop files here").set_input_files(upload("submissions.zip", submissions))
    page.get_by_role("link", name="Go on to scoring").click()
    page.get_by_text("Options").click()
    page.get_by_label("the encoder").uncheck()
    with page.expect_navigation():
        page.get_by_role("button", name="Start scoring").click()
    drain()

    for number, keys in {0: "34", 1: "44", 2: "21"}.items():
        page.goto(f"{here}/results/{project.items.get(key=str(4800 + number)).pk}/grade/")
        page.keyboard.type(keys, delay=20)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page.get_by_role("link", name="Export", exact=True).click()
    expect(page.get_by_text("3 of 8 grades approved")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Gradebook or class list").set_input_files(
        upload("Grades.csv", gradebook({5: "61.00"}))
    )
    page.get_by_role("button", name="Match students").click()
    with page.expect_navigation():
        page.get_by_label("Column to fill in").select_option(label="Essay 1 (71)")
    with page.expect_navigation():
        page.get_by_label("Scale the grades, so that 8 becomes 100").check()
    expect(page.get_by_text("The name is in the file, but with another id.")).to_be_visible()
    expect(page.get_by_text("2 grades to enter")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("(4800)").select_option(label="Doe, Jane (5999, jane)")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the filled gradebook").click()

    assert download.value.suggested_filename == "Grades-filled.csv"
    assert download.value.path().read_bytes() == gradebook({0: "87.50", 1: "100.00", 2: "37.50", 5: "61.00"})
    for path in (f"{here}/export/feedback/", "/graders/import/"):
        page.goto(path)
        assert_accessible(page)
