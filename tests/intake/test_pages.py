import html
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from grader.exports.grades import approved_items, grades_of
from grader.intake import chunks, uploads
from grader.intake.loading import add_items
from grader.intake.models import Chunk, Upload, Version
from grader.projects.deletion import delete_item
from grader.projects.marks import teaching_marks
from tests.support.desk import open_desk
from tests.support.documents import pdf
from tests.support.factories import make_item, make_mark
from tests.support.work import drain, step

TABLE = "id,body,Ideas,Notes\n1,First words,3,private\n2,Second words,,\n"


def text_of(response):
    return html.unescape(response.content.decode())


def test_a_table_is_previewed_corrected_and_imported_and_its_file_is_not_kept(project, owner_client, send):
    preview = send("class.csv", TABLE)
    address = preview.request["PATH_INFO"]
    assert "First words" in text_of(preview)
    assert "has no “text” column" in text_of(owner_client.post(address, follow=True))
    assert not project.items.exists()
    done = owner_client.post(address, {"role-0-1": "text", "role-0-3": "skip"}, follow=True)
    assert "2 items added, 1 mark imported." in text_of(done)
    assert [(item.work["text"], item.extra) for item in project.items.order_by("pk")] == [
        ("First words", {}),
        ("Second words", {}),
    ]
    assert not Upload.objects.exists() and not Chunk.objects.exists()


def test_a_large_upload_waits_for_a_worker_and_says_when_there_is_none(
    project, owner_client, send, monkeypatch
):
    monkeypatch.setattr(uploads, "AT_ONCE_BYTES", 0)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 7)
    address = send("class.csv", TABLE.replace("body", "text")).request["PATH_INFO"]
    assert "No worker is running" in text_of(owner_client.post(address, follow=True))
    drain()
    assert (project.items.count(), Chunk.objects.count(), Upload.objects.get().previews) == (2, 0, [])
    assert owner_client.get(address, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert "2 items added" in text_of(owner_client.get(address, follow=True))


def test_a_preview_that_is_cancelled_or_abandoned_leaves_nothing(owner_client, send):
    owner_client.post(send("a.csv", TABLE).request["PATH_INFO"], {"cancel": ""})
    send("b.csv", TABLE)
    step()
    assert Upload.objects.get().file_names == ["b.csv"]
    Upload.objects.update(created_at=timezone.now() - uploads.KEPT_FOR - timedelta(minutes=1))
    step()
    assert not Upload.objects.exists() and not Chunk.objects.exists()


def test_deleting_a_student_takes_their_versions_and_their_line_of_the_class_list(project, send):
    send("Jane Doe.txt", "First.")
    send("Jane Doe.txt", "Second.")
    send("list.csv", "Name\nJane Doe\n", "class_list")
    assert (Version.objects.count(), project.students.get().item.key) == (2, "Jane Doe")
    delete_item(project, project.items.get())
    assert not (Version.objects.exists() or project.students.exists() or Chunk.objects.exists())


def test_marks_come_through_the_same_preview(project, owner_client, send):
    item = make_item(project, "7")
    owner_client.post(
        send("marks.csv", "ID,ideas,Comment\n7,Advanced,Well argued\n", "marks").request["PATH_INFO"]
    )
    assert (item.marks.get().scores, item.marks.get().comment) == ({"Ideas": 4}, "Well argued")


@pytest.mark.parametrize(("name", "message"), [("a.zip", "not a whole zip"), ("a.xlsx", "cannot be opened")])
def test_a_refused_file_says_why_on_the_items_page(send, name, message):
    assert message in text_of(send(name, "damaged"))
    assert not Upload.objects.exists()


def test_held_work_is_mended_by_a_file_or_by_typing(project, owner_client, send):
    send("Jane Doe.jpg", b"a photo")
    address = reverse("intake:item", args=[project.pk, project.items.get().pk])
    refused = owner_client.post(address, {"action": "replace", "file": SimpleUploadedFile("b.png", b"again")})
    assert "b.png was not used. No text found" in text_of(refused)
    owner_client.post(address, {"action": "replace", "text": "Jane and Bo typed it."})
    owner_client.post(address, {"action": "names", "name": "Jane Doe", "hidden": "Bo", "kept": "Jane"})
    item = project.items.get()
    assert (item.state, item.handin.case, item.model_work) == (
        "ready",
        "",
        {"text": "Jane and [name] typed it."},
    )


def test_pasted_text_is_an_item_and_markup_in_it_stays_text(project, owner_client):
    pasted = {"name": "<i>Jane</i>", "text": "<script>alert(1)</script>"}
    listing = owner_client.post(reverse("intake:paste", args=[project.pk]), pasted, follow=True)
    single = owner_client.get(reverse("intake:item", args=[project.pk, project.items.get().pk]))
    for page in (listing.content.decode(), single.content.decode()):
        assert "&lt;script&gt;alert" in page and "<script>alert" not in page and "<i>Jane" not in page


def test_an_upload_needs_the_forms_token(project, owner_client):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = owner_client.cookies
    sent = strict.post(
        reverse("intake:add", args=[project.pk]), {"files": SimpleUploadedFile("a.txt", b"Hi")}
    )
    assert (sent.status_code, project.items.count()) == (403, 0)


def test_the_items_page_asks_the_database_no_more_for_more_items(
    project, owner_client, django_assert_max_num_queries
):
    add_items(project, [{"id": number, "text": "Words"} for number in range(120)])
    with django_assert_max_num_queries(14):
        page = text_of(owner_client.get(reverse("intake:items", args=[project.pk]), {"page": 3}))
    assert "Page 3 of 3" in page and ">119<" in page


def test_an_imported_rubric_is_previewed_and_asks_before_it_reopens_grades(project, owner_client):
    make_mark(make_item(project, "1"), {"Ideas": 3, "Style": 3})
    address = reverse("intake:rubric", args=[project.pk])
    preview = owner_client.post(address, {"text": "\tNo (0)\tYes (5)\nVoice\ta\tb"})
    chosen = {"rubric": preview.context["previews"][0][1]}
    assert "reopens 1 approved grade" in text_of(owner_client.post(address, chosen))
    owner_client.post(address, chosen | {"confirmed": "yes"})
    saved = type(project).objects.get().rubric
    assert (saved.names, saved.title, saved.task) == (["Voice"], project.title, project.rubric.task)


def test_a_scan_is_graded_by_hand_and_teaches_no_model(project, owner_client, send):
    send("Jane Doe.pdf", pdf(scanned_pages=1))
    item = project.items.get()
    assert "Grade it by hand" in text_of(owner_client.get(reverse("intake:item", args=[project.pk, item.pk])))

    assert open_desk(owner_client, project, "grade", item.pk).save(3, 4, feedback="Neat.").status_code == 200
    item.refresh_from_db()
    grade = grades_of(project, list(approved_items(project)))[item.pk]
    assert (item.state, item.grade_total, grade.feedback) == ("held", 7, "Neat.")
    assert not teaching_marks(project).exists()
    assert "needs a look" not in text_of(owner_client.get(reverse("intake:items", args=[project.pk])))
