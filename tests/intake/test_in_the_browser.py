import pytest
from playwright.sync_api import expect

from tests.support import documents as build
from tests.support.browser import assert_accessible

GRADEBOOK = 'Student,ID,Section\n"Doe, Jane",1,P1\n"Roe, Ann",2,P1\n"Nix, Al",3,P1\n"Fay, Eve",4,P2\n'
FROM_WORD = """<style>p {margin: 0}</style><table style='width: 9cm'>
<tr><td></td><td><p>Weak (1)</p></td><td><p>Strong
(4)</p></td></tr>
<tr><td><p>Voice</p></td><td><p>Flat.</p><p>Or "borrowed".</p></td><td>Her own.</td></tr></table>"""
PASTE = """(field, html) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/html", html);
    field.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""


def test_a_teacher_drops_a_zip_and_settles_every_case(page, project, save):
    files = {
        "doejane_LATE_1_11_essay.docx": build.docx("Jane Doe\n\nUniforms save time."),
        "roeann_2_12_notes.txt": "Some long notes that are not the essay.",
        "roeann_2_13_essay.txt": "The essay itself.",
        "nixal_3_14_scan.pdf": build.pdf(scanned_pages=1),
    }
    page.goto(f"/projects/{project.pk}/items/")
    page.get_by_label("Drop files here").set_input_files(save("submissions.zip", build.zipped(files)))
    expect(page.get_by_text("2 items need a look")).to_be_visible()
    page.get_by_label("Add a class list").set_input_files(save("gradebook.csv", GRADEBOOK))
    expect(page.get_by_text("3 of 4 students matched")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Fix Ann Roe").click()
    page.get_by_label("notes.txt").uncheck()
    page.get_by_label("essay.txt").check()
    assert_accessible(page)
    page.get_by_role("button", name="Use what is ticked").click()
    expect(page.locator(".document")).to_have_text("The essay itself.")
    page.get_by_role("link", name="Next that needs a look").click()
    page.get_by_label("Or the text").fill("Nix typed it up.")
    page.get_by_role("button", name="Use this instead").click()
    expect(page.locator(".document")).to_have_text("[name] typed it up.")

    page.get_by_role("link", name="All items").click()
    page.get_by_role("link", name="Missing").click()
    page.get_by_role("link", name="Add their work").click()
    page.get_by_label("A file").set_input_files(save("emailed.pdf", build.pdf("Sent by email.")))
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("link", name="All items").click()
    expect(page.get_by_text("4 of 4 ready to score; 4 of 4 students matched")).to_be_visible()
    assert project.items.get(name="Eve Fay").identity == {"platform": "canvas", "id": "4"}


@pytest.mark.front_end
def test_a_chosen_folder_keeps_the_folders_that_name_its_students(page, project, save, tmp_path):
    for student in ("Jane Doe_31", "Ann Roe_32"):
        save(f"class/{student}_assignsubmission_file/essay.txt", f"Essay {student[-2:]}.")
    page.goto(f"/projects/{project.pk}/items/")
    page.get_by_label("Add a folder").set_input_files(tmp_path / "class")
    expect(page.get_by_text("2 items added")).to_be_visible()
    assert {item.key: item.work["text"] for item in project.items.all()} == {
        "31": "Essay 31.",
        "32": "Essay 32.",
    }


@pytest.mark.front_end
def test_a_rubric_pasted_from_a_word_processor_keeps_its_paragraphs_in_their_cells(page, project):
    page.goto(f"/projects/{project.pk}/rubric/import/")
    page.get_by_label("Paste a table").evaluate(PASTE, FROM_WORD)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("1 criterion, 4 points in all")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Use this rubric").click()
    expect(page.get_by_text("The rubric is saved.")).to_be_visible()
    weak, strong = type(project).objects.get().rubric.criteria[0].levels
    assert (weak.description, strong.name, strong.points) == ('Flat.\nOr "borrowed".', "Strong", 4)
