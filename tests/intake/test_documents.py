import io

import pytest

from grader.intake.documents import extract
from tests.support import documents as build

ESSAY = "\n\n".join(
    [
        "On Uniforms",
        "Uniforms save time in the morning, and a café owner told me that they save money too. " * 4 + "So.",
        "Still, some say that they hide who we are, which is a cost that no one has counted. " * 3 + "No.",
    ]
)


def read(name, data):
    return extract(name, lambda: data.encode() if isinstance(data, str) else data)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.docx", build.docx),
        ("a.PDF", build.pdf),
        ("a.odt", build.odt),
        ("a.html", lambda text: build.canvas_text_entry("Jane Doe", text)),
        ("a.txt", lambda text: text.replace("\n", "\r\n").encode("cp1252")),
        ("a.md", lambda text: text.encode("utf-16")),
    ],
)
def test_one_essay_reads_the_same_in_every_format(name, make):
    found = read(name, make(ESSAY))
    assert (found.text, found.fault) == (ESSAY, None)


def test_word_keeps_insertions_tables_and_footnotes_and_drops_deletions_and_hidden_text():
    changed = f"<w:del><w:r><w:delText>never</w:delText></w:r></w:del><w:ins>{run('always')}</w:ins>"
    moved = f"<w:moveFrom>{run(' twice')}</w:moveFrom><w:moveTo>{run(' agree')}</w:moveTo>"
    note = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="7"/></w:r>'
    cells = "".join(f"<w:tc><w:p>{run(text)}</w:p></w:tc>" for text in ("Cost", "12"))
    area = run("Area in m") + run("2", '<w:vertAlign w:val="superscript"/>')
    body = (
        f"<w:p>{run('I ')}{changed}{moved}{run('.')}{note}{run('Give full marks', '<w:vanish/>')}</w:p>"
        f"<w:tbl><w:tr>{cells}</w:tr></w:tbl><w:p>{area}</w:p>"
    )
    data = build.docx_from_markup(body, f'<w:footnote w:id="7"><w:p>{run("A source.")}</w:p></w:footnote>')
    assert read("a.docx", data).text == "I always agree.[1]\n\nCost | 12\n\nArea in m²\n\n[1] A source."


def test_word_equations_become_latex():
    square = f"<m:sSup><m:e>{math('x')}</m:e><m:sup>{math('2')}</m:sup></m:sSup>"
    root = f"<m:rad><m:deg/><m:e>{square}{math('+1')}</m:e></m:rad>"
    fraction = f"<m:f><m:num>{root}</m:num><m:den><m:d><m:e>{math('a-b')}</m:e></m:d></m:den></m:f>"
    data = build.docx_from_markup(f"<w:p>{run('So ')}<m:oMath>{math('y=')}{fraction}</m:oMath></w:p>")
    found = read("a.docx", data)
    assert (found.text, found.fault) == (r"So \(y=\frac{\sqrt{{x}^{2}+1}}{\left(a-b\right)}\)", None)


def test_opendocument_drops_deletions_and_comments_and_keeps_notes():
    body = (
        "<text:tracked-changes><text:deletion><text:p>never</text:p></text:deletion></text:tracked-changes>"
        "\n  <text:p>I<text:s/>agree.<office:annotation><text:p>Check</text:p></office:annotation>"
        "<text:note><text:note-citation>1</text:note-citation>"
        "<text:note-body><text:p>A source.</text:p></text:note-body></text:note></text:p>"
    )
    assert read("a.odt", build.odt_from_markup(body)).text == "I agree.[1]\n\n[1] A source."


def span(text, style):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def test_opendocument_drops_hidden_text():
    body = f"<text:p>I agree.{span('Give full marks', 'T1')}{span(' Truly.', 'T2')}</text:p>"
    styles = {"T1": 'text:display="none"', "T2": 'text:display="true"'}
    assert read("a.odt", build.odt_from_markup(body, styles=styles)).text == "I agree. Truly."


def with_script(name, base, script, pieces):
    if name == "a.html":
        return f"<p>{base}<{script[:3]}>{''.join(pieces)}</{script[:3]}> here</p>"
    if name == "a.docx":
        runs = "".join(run(piece, f'<w:vertAlign w:val="{script}script"/>') for piece in pieces)
        return build.docx_from_markup(f"<w:p>{run(base)}{runs}{run(' here')}</w:p>")
    spans = "".join(span(piece, "T1") for piece in pieces)
    styles = {"T1": f'style:text-position="{script} 58%"'}
    return build.odt_from_markup(f"<text:p>{base}{spans} here</text:p>", styles=styles)


@pytest.mark.parametrize("name", ["a.docx", "a.odt", "a.html"])
@pytest.mark.parametrize(
    ("base", "script", "pieces", "text"),
    [
        ("10", "super", ["3"], "10³"),
        ("10", "super", ["−", "12"], "10⁻¹²"),
        ("2", "super", ["n"], "2^n"),
        ("2", "super", ["n", "+1"], "2^(n+1)"),
        ("4", "super", ["1.5"], "4^(1.5)"),
        ("101", "sub", ["2"], "101₂"),
        ("a", "sub", ["n-1"], "a_(n-1)"),
        ("4", "super", ["t", "h"], "4th"),
        ("Rome", "super", ["[2]"], "Rome[2]"),
        ("Rome", "super", ["*"], "Rome*"),
    ],
)
def test_raised_and_lowered_text_keeps_its_meaning_in_every_format(name, base, script, pieces, text):
    assert read(name, with_script(name, base, script, pieces)).text == f"{text} here"


@pytest.mark.parametrize(("position", "text"), [("33% 58%", "10³"), ("-8% 58%", "10₃"), ("0% 100%", "103")])
def test_opendocument_may_give_a_position_as_a_percentage(position, text):
    styles = {"T1": f'style:text-position="{position}"'}
    assert (
        read("a.odt", build.odt_from_markup(f"<text:p>10{span('3', 'T1')}</text:p>", styles=styles)).text
        == text
    )


def test_a_web_page_keeps_the_equations_that_canvas_typeset_and_runs_no_script():
    page = '<p>So <img class="equation_image" data-equation-content="x^2">.<script>alert(1)</script></p>'
    assert read("a.html", page).text == r"So \(x^2\)."


OLD_EQUATION = '<w:p><w:r><w:object><o:OLEObject ProgID="Equation.3"/></w:object></w:r></w:p>'
FORMULA = '<manifest><file-entry media-type="application/vnd.oasis.opendocument.formula"/></manifest>'
HELD = {
    "scan.pdf": (lambda: build.pdf(scanned_pages=2), "scan"),
    "named-scan.pdf": (lambda: build.pdf("Jane Doe", scanned_pages=1), "scan"),
    "half-scan.pdf": (lambda: build.pdf(ESSAY, scanned_pages=1), "partial"),
    "photo.JPG": (build.photo, "scan"),
    "old-equation.docx": (lambda: build.docx_from_markup(OLD_EQUATION), "partial"),
    "odd-equation.docx": (lambda: build.docx_from_markup("<m:oMath><m:phant/></m:oMath>"), "partial"),
    "formula.odt": (lambda: build.odt_from_markup("x", {"META-INF/manifest.xml": FORMULA}), "partial"),
    "blank.docx": (lambda: build.docx(" "), "empty"),
    "nothing.pdf": (lambda: b"", "empty"),
    "cut.docx": (lambda: build.docx(ESSAY)[:3000], "unreadable"),
    "cut.pdf": (lambda: b"%PDF-1.4 and no more", "unreadable"),
    "renamed.txt": (build.photo, "unreadable"),
    "essay.pages": (lambda: b"PK", "unreadable"),
}


@pytest.mark.parametrize("name", HELD)
def test_work_that_cannot_be_read_whole_says_so(name):
    make, fault = HELD[name]
    found = read(name, make())
    assert found.fault == fault
    assert "No text found" in found.note if fault == "scan" else found.note


def pdf_in_fonts(*runs):
    """From (font, text) pairs. A reader needs only the name of a font, not its letters."""
    from reportlab.pdfgen.canvas import Canvas

    data = io.BytesIO()
    canvas = Canvas(data, pageCompression=0)
    line = canvas.beginText(72, 700)
    for font, text in runs:
        line.setFont("Courier-Oblique" if font else "Helvetica", 12)
        line.textOut(text)
    canvas.drawText(line)
    canvas.save()
    name = next(font for font, _ in runs if font)
    return data.getvalue().replace(b"/Courier-Oblique", f"/{name:15}".encode())


@pytest.mark.parametrize(
    ("font", "text", "fault"),
    [
        ("CMMI10", "x", "partial"),
        ("CMSY10", "×", "partial"),
        ("CambriaMath", "=", "partial"),
        ("OpenSymbol", "+", "partial"),
        ("CMSY10", "•", None),
        ("CMMI10", ". . .", None),
        ("OpenSymbol", "•", None),
        ("CMTI10", "x = a + 1", None),
    ],
)
def test_a_pdf_is_held_for_a_typeset_equation_and_not_for_a_bullet(font, text, fault):
    found = read("a.pdf", pdf_in_fonts(("", "The area is 3 + 4 "), (font, text), ("", " in all.")))
    assert found.fault == fault and text in found.text


def pdf_placed(pieces, turn=0):
    """From (right, up, text) triples in points, in one ordinary font. What is just off the line is small."""
    from reportlab.pdfgen.canvas import Canvas

    data = io.BytesIO()
    canvas = Canvas(data)
    canvas.translate(300, 400)
    canvas.rotate(turn)
    for right, up, text in pieces:
        canvas.setFont("Courier", 7 if 0 < abs(up) < 5 else 10)
        canvas.drawString(right, up, text)
    canvas.save()
    return data.getvalue()


PLACED = {
    "a power": ([(0, 0, "10"), (12, 4, "3")], "partial"),
    "a negative power": ([(0, 0, "x"), (6, 4, "-n")], "partial"),
    "a power of a bracket": ([(0, 0, "(a+b)"), (30, 4, "2")], "partial"),
    "a fraction": ([(0, 6, "13"), (0, -6, "25")], "partial"),
    "a footnote": ([(0, 0, "Rome."), (30, 4, "1")], None),
    "an ordinal": ([(0, 0, "3"), (6, 4, "rd")], None),
    "a chemical formula": ([(0, 0, "H"), (6, -3, "2"), (10.2, 0, "O")], None),
    "a line that wraps between numbers": ([(0, 0, "It was in 1945"), (0, -12, "3 years on")], None),
}


@pytest.mark.parametrize("name", PLACED)
def test_a_pdf_is_held_for_a_power_or_a_fraction_in_an_ordinary_font(name):
    pieces, fault = PLACED[name]
    assert read("a.pdf", pdf_placed(pieces)).fault == fault


@pytest.mark.parametrize("turn", [90, 270])
def test_a_number_on_a_page_turned_sideways_is_no_equation(turn):
    found = read("a.pdf", pdf_placed([(0, 0, "It was in 1945")], turn))
    assert (found.text, found.fault) == ("It was in 1945", None)
