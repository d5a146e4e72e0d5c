"""Word's equations (Office Math markup) as LaTeX."""

from collections.abc import Callable
from typing import Any

from grader.intake.documents.document import attribute, tag

OPERATORS = {"∑": r"\sum", "∏": r"\prod", "∫": r"\int", "∬": r"\iint", "∮": r"\oint", "⋃": r"\bigcup"}
ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0305": r"\bar", "\u0307": r"\dot", "\u20d7": r"\vec"}
SPECIAL = str.maketrans({character: f"\\{character}" for character in "{}%#$_"})
CONTAINERS = {"oMath", "oMathPara", "r", "ins", "moveTo", "e", "num", "den", "sub", "sup", "deg", "lim"}
CONTAINERS |= {"fName", "box", "borderBox"}
SILENT = {"del", "moveFrom", "bookmarkStart", "bookmarkEnd", "proofErr", "lastRenderedPageBreak", "br"}


class UnknownEquationError(Exception):
    """Leaving a part out would change the mathematics, so the whole equation is given up."""


def latex(element: Any) -> str:
    name = tag(element)
    if name == "t":
        return (element.text or "").translate(SPECIAL)
    if name in SILENT or name.endswith("Pr"):
        return ""
    if name in CONTAINERS:
        return "".join(map(latex, element))
    if name not in SHAPES:
        raise UnknownEquationError
    return SHAPES[name](element)


def _parts(element: Any, name: str) -> list[str]:
    return [latex(child) for child in element.iterfind(f"{{*}}{name}")]


def _braced(element: Any, name: str, prefix: str = "") -> str:
    content = "".join(_parts(element, name))
    return f"{prefix}{{{content}}}" if content or not prefix else ""


def _setting(element: Any, name: str, default: str) -> str:
    found = element.find(f"{{*}}{tag(element)}Pr/{{*}}{name}")
    return default if found is None else attribute(found, "val") or ""


def _scripts(element: Any) -> str:
    return _braced(element, "sub", "_") + _braced(element, "sup", "^")


def _fraction(element: Any) -> str:
    top, bottom = _braced(element, "num"), _braced(element, "den")
    return (
        rf"{{{top} \atop {bottom}}}" if _setting(element, "type", "") == "noBar" else rf"\frac{top}{bottom}"
    )


def _root(element: Any) -> str:
    degree = "".join(_parts(element, "deg"))
    return r"\sqrt" + (f"[{degree}]" if degree else "") + _braced(element, "e")


def _brackets(element: Any) -> str:
    opening, closing = _setting(element, "begChr", "(") or ".", _setting(element, "endChr", ")") or "."
    inside = _setting(element, "sepChr", "|").join(_parts(element, "e"))
    return rf"\left{opening.translate(SPECIAL)}{inside}\right{closing.translate(SPECIAL)}"


def _large_operator(element: Any) -> str:
    symbol = _setting(element, "chr", "∫")
    return OPERATORS.get(symbol, symbol) + _scripts(element) + _braced(element, "e")


def _accent(element: Any) -> str:
    accent = ACCENTS.get(_setting(element, "chr", "\u0302"))
    if accent is None:
        raise UnknownEquationError
    return accent + _braced(element, "e")


def _bar(element: Any) -> str:
    return (r"\overline" if _setting(element, "pos", "bot") == "top" else r"\underline") + _braced(
        element, "e"
    )


def _environment(name: str, rows: list[str]) -> str:
    return rf"\begin{{{name}}}" + r" \\ ".join(rows) + rf"\end{{{name}}}"


SHAPES: dict[str, Callable[[Any], str]] = {
    "f": _fraction,
    "rad": _root,
    "d": _brackets,
    "nary": _large_operator,
    "acc": _accent,
    "bar": _bar,
    **dict.fromkeys(("sSup", "sSub", "sSubSup"), lambda e: _braced(e, "e") + _scripts(e)),
    "sPre": lambda e: "{}" + _scripts(e) + _braced(e, "e"),
    "func": lambda e: _braced(e, "fName") + r"\," + _braced(e, "e"),
    "limLow": lambda e: r"\underset" + _braced(e, "lim") + _braced(e, "e"),
    "limUpp": lambda e: r"\overset" + _braced(e, "lim") + _braced(e, "e"),
    "eqArr": lambda e: _environment("aligned", _parts(e, "e")),
    "m": lambda e: _environment("matrix", [" & ".join(_parts(row, "e")) for row in e.iterfind("{*}mr")]),
}
