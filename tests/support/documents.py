"""Builds students' files, and the zips that learning platforms wrap them in."""

import io
import zipfile
from html import escape

WORD_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:o="urn:schemas-microsoft-com:office:office"'
)
ODF_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table", "style")
)


def zipped(files):
    """A zip of {path: bytes or str}."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def docx(text, header=""):
    import docx as python_docx

    document = python_docx.Document()
    for paragraph in text.split("\n\n"):
        document.add_paragraph(paragraph)
    if header:
        document.sections[0].header.paragraphs[0].text = header
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


def docx_from_markup(body, footnotes=""):
    """For what python-docx cannot write: tracked changes, footnotes and equations."""
    return zipped(
        {
            "word/document.xml": f"<w:document {WORD_NAMESPACES}><w:body>{body}</w:body></w:document>",
            "word/footnotes.xml": f"<w:footnotes {WORD_NAMESPACES}>{footnotes}</w:footnotes>",
        }
    )


def odt_from_markup(body, extra_files=(), styles=()):
    """Styles are {name: the attributes of its text properties}."""
    defined = "".join(
        f'<style:style style:name="{name}"><style:text-properties {properties}/></style:style>'
        for name, properties in dict(styles).items()
    )
    content = (
        f"<office:automatic-styles>{defined}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {ODF_NAMESPACES}>{content}</office:document-content>",
            **dict(extra_files),
        }
    )


def odt(text):
    return odt_from_markup("".join(f"<text:p>{escape(part)}</text:p>" for part in text.split("\n\n")))


def photo():
    from PIL import Image

    data = io.BytesIO()
    Image.new("L", (60, 80), 230).save(data, "PNG")
    return data.getvalue()


def pdf(text="", scanned_pages=0):
    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import Image, PageBreak, Paragraph, SimpleDocTemplate

    style = getSampleStyleSheet()["BodyText"]
    story = [Paragraph(escape(part), style) for part in text.split("\n\n") if part]
    for _ in range(scanned_pages):
        story += [PageBreak()] if story else []
        story.append(Image(io.BytesIO(photo()), 430, 660))
    data = io.BytesIO()
    SimpleDocTemplate(data, invariant=True).build(story)
    return data.getvalue()


def canvas_name(student, user_id, file_name, late=False, attachment_id=99310):
    """canvas_name("Jane Doe", 4821, "Essay.docx") is "doejane_4821_99310_Essay.docx"."""
    *first, last = student.split()
    squashed = "".join(filter(str.isalnum, (last + "".join(first)).lower()))
    typed = file_name in ("text.html", "link.html")
    return f"{squashed}{'_LATE' * late}_{user_id}_{'' if typed else f'{attachment_id}_'}{file_name}"


def canvas_text_entry(student, text, assignment="Essay 1"):
    heading = escape(f"{assignment}: {student}")
    paragraphs = "".join(f"<p>{escape(part)}</p>" for part in text.split("\n\n"))
    head = f"<head><title>{heading}</title></head>"
    return f"<html>{head}<body><h1>{heading}</h1><div>{paragraphs}</div></body></html>"


def canvas_zip(students):
    """From (name, user id, text) triples, as Word files, PDFs and text boxes in turn."""
    files = {}
    for number, (student, user_id, text) in enumerate(students):
        if number % 3 == 2:
            files[canvas_name(student, user_id, "text.html")] = canvas_text_entry(student, text)
        else:
            name, build = ("Essay.pdf", pdf) if number % 3 else ("Essay.docx", docx)
            files[canvas_name(student, user_id, name, attachment_id=9000 + number)] = build(text)
    return zipped(files)


def moodle_zip(students):
    """From (name, participant id, text) triples."""
    return zipped(
        {f"{name}_{number}_assignsubmission_file/Essay.docx": docx(text) for name, number, text in students}
    )


def blackboard_zip(students, assignment="Essay 1"):
    """From (name, username, text) triples, each with its receipt."""
    files = {}
    for student, username, text in students:
        prefix = f"{assignment}_{username}_attempt_2026-03-02-09-15-00"
        files[f"{prefix}.txt"] = blackboard_receipt(student, username)
        files[f"{prefix}_Essay.docx"] = docx(text)
    return zipped(files)


def blackboard_receipt(
    student, username, typed="There is no student submission text data for this assignment."
):
    return (
        f"Name: {student} ({username})\nAssignment: Essay 1\n"
        "Date Submitted: Monday, 2 March 2026 09:15:00 o'clock GMT\nCurrent Grade: Needs Grading\n\n"
        f"Submission Field:\n{typed}\n\nComments:\nNone.\n\nFiles:\n"
    )
