"""The equations, charts and diagrams that Word and PowerPoint share."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from entityrank.documents.blocks import Block
from entityrank.documents.grid import Cell
from entityrank.documents.tables import table_blocks

_LAYOUTS = {
    **{"f": "{num}/{den}", "sSup": "{e}^{sup}", "sSub": "{e}_{sub}", "sSubSup": "{e}_{sub}^{sup}"},
    **{"sPre": "_{sub}^{sup} {e}", "rad": "^{deg}√{e}", "limLow": "{e}_{lim}", "limUpp": "{e}^{lim}"},
    **{"nary": "{sign}_{sub}^{sup} {e}", "func": "{fName} {e}"},
}
_SEPARATORS = {"eqArr": "; ", "m": "; ", "mr": ", ", "oMathPara": " "}


def equation_text(element: Element) -> str:
    """Office's equation on one line, as a calculator would take it: `x^2`, `(a+b)/2`."""
    tag = element.tag
    if tag == "t":
        return element.text or ""
    if tag in ("del", "moveFrom") or tag.endswith("Pr") or _is_withdrawn(element):
        return ""
    signs = {each.tag: each.get("val", "") for each in element.findall(f"{tag}Pr/*")}
    parts = [(each.tag, equation_text(each)) for each in element if not each.tag.endswith("Pr")]
    if tag == "d":
        inside = signs.get("sepChr", "|").join(text for _, text in parts)
        return signs.get("begChr", "(") + inside + signs.get("endChr", ")")
    if layout := _LAYOUTS.get(tag):
        named = {name: _bracketed(text) for name, text in parts} | {"sign": signs.get("chr", "∫")}
        return re.sub(
            r"([_^]?)\{(\w+)\}", lambda at: at[1] + text if (text := named.get(at[2])) else "", layout
        )
    text = ""
    for name, part in parts:
        is_mixed_number = name == "f" and text[-1:].isdigit()
        text += (_SEPARATORS.get(tag, " " * is_mixed_number) if text else "") + part
    return text


def _is_withdrawn(run: Element) -> bool:
    marks = (each for each in run.findall("rPr/*") if each.tag in ("strike", "dstrike", "vanish"))
    return any(each.get("val", "1") in ("1", "true", "on") for each in marks)


def _bracketed(text: str) -> str:
    return text if re.fullmatch(r"-?[\w.,]*|\([^()]*\)", text.strip()) else f"({text})"


def drawing_blocks(part: Element) -> Iterator[Block]:
    """The text of a diagram, or a chart's title and the figures that it was drawn from."""
    for holder in part.findall("ptLst/pt/t") + part.findall("chart/title"):
        lines = ("".join(each.text or "" for each in line.iter("t")).strip() for line in holder.iter("p"))
        if text := "\n".join(filter(None, lines)):
            yield Block(text, "item" if holder.tag == "t" else "paragraph")
    header, rows = dict[int, Cell](), dict[str, dict[int, Cell]]()
    for column, series in enumerate(part.findall("chart/plotArea/*/ser"), 1):
        header[column] = Cell(series.findtext("tx//v") or "", is_header=True)
        levels = series.findall("cat//lvl")[:1] or series.findall("cat") or series.findall("xVal")
        names = {each.get("idx"): each.findtext("v") or "" for level in levels for each in level.iter("pt")}
        is_share = "%" in (series.findtext(".//val//formatCode") or "")
        for point in series.findall("val//pt") + series.findall("yVal//pt"):
            if name := names.get(point.get("idx")):
                row = rows.setdefault(point.get("idx", ""), {0: Cell(name)})
                row[column] = Cell(_figure(point.findtext("v") or "", is_share))
    yield from table_blocks([header, *rows.values()] if rows else [])


def _figure(stored: str, is_share: bool) -> str:
    try:
        return f"{float(stored) * 100:.6g}%" if is_share else f"{float(stored):.12g}"
    except ValueError:
        return stored
