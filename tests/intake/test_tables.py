import csv
import io
import json

import pytest
import xlsxwriter
from openpyxl import Workbook

from grader.intake.errors import IntakeError
from grader.intake.tables import read_table, records
from grader.intake.text import LONGEST_LINE_BYTES, as_text, decode

HEADER = ["id", "text", "Ideas"]
ROWS = [
    ["007", 'First, “an essay”; with a "quote".\n\nThe café was naïve, she said.', "3"],
    ["8", "Second; short, plain", ""],
    ["9", "Third", "2.5"],
]


def as_csv(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(*sheets):
    book, data = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


RECORDS = [{name: cell for name, cell in zip(HEADER, row, strict=True) if cell} for row in ROWS]
FORMS = {
    "clean.csv": as_csv(),
    "semicolons.CSV": as_csv(delimiter=";"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "bom.csv": as_csv().encode("utf-8-sig"),
    "windows.csv": as_csv().encode("cp1252"),
    "unicode.txt": as_csv(delimiter="\t").encode("utf-16"),
    "blackboard.xls": as_csv(delimiter="\t").encode("utf-16"),
    "old-mac.csv": as_csv().replace("\r\n", "\n").replace("\n", "\r"),
    "title.csv": "Class 7, term 2\nExported by;Ann\n\n" + as_csv(delimiter=";"),
    "sep.csv": "sep=;\n" + as_csv(delimiter=";"),
    "gaps.csv": as_csv([HEADER, ROWS[0], [], ["", "", ""], *ROWS[1:], ["  "]]),
    "trailing.csv": as_csv([[*row, ""] for row in (HEADER, *ROWS)]),
    "fenced.csv": f"```csv\n{as_csv()}```\n",
    "plain.xlsx": as_xlsx([HEADER, *ROWS]),
    "offset.xlsx": as_xlsx([["Notes"], ["Read me"]], [["Marks"], [], *([None, *r] for r in (HEADER, *ROWS))]),
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"version": 1, "items": RECORDS}),
    "lines.jsonl": RECORDS,
    "lines.json": RECORDS,
    "list.jsonl": json.dumps(RECORDS).encode("utf-8-sig"),
}


def cells_of(table):
    return [[as_text(row.cells.get(column)) for column in table.columns] for row in table]


@pytest.mark.parametrize("name", FORMS)
def test_every_ordinary_form_reads_like_the_clean_file(save, name):
    table = read_table(save(name, FORMS[name]))
    assert (table.columns, cells_of(table)) == (HEADER, ROWS)


def test_a_large_list_is_streamed_with_the_same_result(save, monkeypatch):
    monkeypatch.setattr(records, "WHOLE_FILE_BYTES", 50)
    assert cells_of(read_table(save("big.json", json.dumps(RECORDS).encode("utf-8-sig")))) == ROWS


def test_an_accent_far_into_the_file_decides_its_encoding(save):
    rows = [HEADER, *([str(n), "plain " * 100, ""] for n in range(600)), ROWS[0]]
    for encoding in ("utf-8", "cp1252"):
        assert cells_of(read_table(save("late.csv", as_csv(rows).encode(encoding))))[-1] == ROWS[0]


def test_a_header_in_another_language_is_found_under_a_title(save):
    table = read_table(save("t.csv", "Turma 7\n\naluno;redação;nota\nAna;Um texto;3\nRui;Outro;2\n"))
    assert table.columns == ["aluno", "redação", "nota"]
    assert [row.number for row in table] == [4, 5]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("title", ["", "Turma 7, 2º período\n\n"])
def test_the_separator_is_found_under_unfamiliar_headings_with_others_in_the_cells(save, separator, title):
    rows = [["Ana", "Sim, claro; talvez", "3,5"], ["Rui", "Não, nunca, jamais", "2,5"], ["Eva", "Sim", "4,0"]]
    content = title + as_csv([["aluno", "redação", "nota"], *rows], delimiter=separator)

    assert cells_of(read_table(save("t.csv", content))) == rows


def test_repeated_and_missing_headings_keep_their_cells(save):
    table = read_table(save("t.csv", ",text,Ideas,Ideas\n0,Words,1,2\n"))
    assert next(iter(table)).cells == {"Column 1": "0", "text": "Words", "Ideas": "1", "Ideas (2)": "2"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", 'id,text\n1,fine\n2,"never closed\n3,lost\n', "row 3: a double quote is not closed"),
        ("t.csv", "id,text\n1,fine\n2,split, in two\n3,fine\n", "row 3: there are more cells than column"),
        ("t.jsonl", '{"id": 1}\n{"id": 2}\n{"id": }\n', "line 3, column 8: not valid JSON"),
        ("t.jsonl", '{"id": 1}\n{"id": 2}\n[3]\n', "line 3: expected an object"),
        ("t.json", "[" * 100_000, "nested deeper"),
        ("t.xlsx", b"PK\x03\x04 cut short", "cannot be opened as a workbook"),
        ("t.xls", b"\xd0\xcf\x11\xe0 old", "Save it as .csv, .xlsx"),
        ("t.parquet", b"PAR1", "cannot be read as a table"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_where_and_why(save, name, content, message):
    with pytest.raises(IntakeError, match=message):
        list(read_table(save(name, content)))


@pytest.mark.parametrize("offset", range(-3, 2))
def test_an_accent_is_read_rightly_wherever_a_long_line_is_cut(offset):
    text = "a" * (4 * LONGEST_LINE_BYTES + offset) + "“Émile” a répété sa leçon."
    assert decode(text.encode()) == text


def test_a_workbooks_texts_are_found_in_any_order_and_style(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        # Written from the bottom up, so that the first rows' texts are stored last.
        sheet.write_row(3, 0, ["c", "Named a_x0041_b,\rtwice."])
        sheet.write_row(2, 0, ["b", "text"])
        sheet.write(1, 0, "a")
        sheet.write_rich_string(1, 1, "Half ", book.add_format({"bold": True}), "bold", ".")
        sheet.write_row(0, 0, ["id", "text"])
    texts = [as_text(row.cells["text"]) for row in read_table(tmp_path / "a.xlsx")]
    assert texts == ["Half bold.", "text", "Named a_x0041_b,\ntwice."]


def test_a_power_in_a_workbooks_cell_stays_a_power(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "text"])
        sheet.write(1, 0, "a")
        raised = book.add_format({"font_script": 1})
        sheet.write_rich_string(1, 1, "10", raised, "3", " < 2", raised, "n")
    assert [as_text(row.cells["text"]) for row in read_table(tmp_path / "a.xlsx")] == ["10³ < 2^n"]
