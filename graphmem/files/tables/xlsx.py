"""Reads Excel workbooks: each visible sheet as the CSV that Excel would save of it."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time
from itertools import takewhile
from typing import Any

from graphmem.errors import InvalidInputError
from graphmem.files.limits import damage_as
from graphmem.files.progress import stoppable
from graphmem.files.tables.csv import Row, read_rows
from graphmem.files.values import Contents, Piece, Place

_DAMAGED = (
    "It is not a readable Excel workbook: it is damaged, has a password, or is an .xls. "
    "Open it and save it again as .xlsx."
)
# Quoted or escaped text, a currency, a colour or padding, or one sign of the code.
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|(.)')


def read_xlsx(data: bytes, date_order: str | None) -> Contents:
    sheets, remarks = _sheets(data)
    pieces: list[Piece] = []
    for title, rows in sheets.items():
        lead = f"Sheet {title}: " * (len(sheets) > 1)
        try:
            contents = read_rows(rows, ",", date_order)
        except InvalidInputError as error:
            raise InvalidInputError(f"{lead}{error}") from None
        unit = f"sheet {title}, row" if lead else "row"
        for piece in contents.pieces:  # Sheets may have the same columns, and differ only by their names.
            titled = {"text": f"{title}\n{piece.row['text']}"} if lead and piece.id is None else {}
            pieces.append(replace(piece, row={**piece.row, **titled}, place=Place(piece.place.number, unit)))
        remarks += (lead + remark for remark in contents.remarks)
    return Contents(pieces, remarks=remarks)


def _sheets(data: bytes) -> tuple[dict[str, list[Row]], list[str]]:
    import openpyxl  # Slow to import.

    # openpyxl warns of the styles and extensions that it does not keep.
    with damage_as(_DAMAGED, zipped=data), warnings.catch_warnings(action="ignore"):
        values, formulas = (
            openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=only) for only in (True, False)
        )
        hidden = [sheet.title for sheet in values.worksheets if sheet.sheet_state != "visible"]
        shown = zip(values.worksheets, formulas.worksheets, strict=True)
        sheets = {s.title: list(_rows(s, f)) for s, f in shown if s.title not in hidden}
    remarks = [f"Left out the hidden sheets: {', '.join(hidden)}."] if hidden else []
    return {title: rows for title, rows in sheets.items() if rows}, remarks


def _rows(values: Any, formulas: Any) -> Iterator[Row]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs record them wrongly.
    for number, (cells, written) in enumerate(stoppable(zip(values.rows, formulas.rows, strict=True)), 1):
        for cell, source in zip(cells, written, strict=True):
            if cell.value is None and source.data_type == "f" and cell.data_type != "str":
                raise InvalidInputError(
                    f"The formula in {values.title}!{source.coordinate} has no saved result. "
                    "Open the workbook in Excel or LibreOffice, and save it."
                )
        if "".join(texts := [_shown(cell) for cell in cells]).strip():
            yield texts, Place(number, "row")


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    return "" if value is None else str(value)


def _number(value: float, format: str) -> str:
    """Not rounded, and with the units that its format writes around it. Only a bare % multiplies."""
    parts = list(takewhile(lambda part: part[0] != ";", _FORMAT_PART.finditer(format)))
    code = "".join(part[4] or " " for part in parts)
    digits = [place for place, sign in enumerate(code) if sign in "0#?G"] or [len(code)]
    texts = [part[1] or part[2] or part[3] or part[0] * (part[0] in " %$€£¥") for part in parts]
    if code[digits[-1] + 1 :].startswith(","):  # It is shown in thousands, so its unit is not the value's.
        return f"{value:.15g}"
    number = f"{value * 100 ** code.count('%'):.15g}".zfill(len(format) if set(format) == {"0"} else 0)
    return "".join([*texts[: digits[0]], number, *texts[digits[-1] + 1 :]]).strip()
