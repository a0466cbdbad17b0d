"""Reads CSV and TSV: finds the delimiter and the header, then makes a memory of each row."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, zip_longest

from graphmem.errors import InvalidInputError
from graphmem.files import export_formats, fields
from graphmem.files.documents.blocks import ends_sentence
from graphmem.files.progress import stoppable
from graphmem.files.values import Contents, Piece, Place

Row = tuple[list[str], Place]
_LOOK_AT = 50
_TOTAL = re.compile(r"(?i)(?:(?:grand )?totals?|sum|summe|合计|总计):?")


def read_csv(text: str, usual_delimiter: str, date_order: str | None) -> Contents:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # It is shared by the whole process.
    if hint := re.match(r'"?sep=(.)"?(?=\r?\n)', text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(dict.fromkeys(usual_delimiter + ",;\t|"), key=lambda each: _fit(text, each))
    return read_rows(list(stoppable(_rows(text, delimiter))), delimiter, date_order)


def read_rows(rows: list[Row], delimiter: str, date_order: str | None) -> Contents:
    start = _header_index(rows)
    if start is None:
        pieces = [Piece({"text": " | ".join(_filled(cells))}, place) for cells, place in rows]
        return Contents(
            pieces, remarks=["Found no header, so each row was saved as it stands."] if rows else []
        )
    names = _names(rows[start][0])
    remarks = [f"{rows[start][1]} was taken for the header, and what is above it left out."] if start else []
    if not start and _known_header(rows) is None and not _stands_out(rows):
        remarks.append(f"{rows[0][1]} was taken for the header. If it is data, put a header above it.")
    if len(rows) > start + 2 and _TOTAL.fullmatch(_filled(rows[-1][0])[0]):
        remarks.append(f"{rows.pop()[1]} was taken for a row of totals, and left out.")
    is_export = export_formats.is_csv_header(names)
    tidy = export_formats.unescaped if is_export else str.strip
    entries = [_entry(names, row, delimiter, tidy) for row in rows[start + 1 :] if row[0] != rows[start][0]]
    convert = export_formats.as_exported if is_export else fields.as_memory
    return fields.as_memories(entries, date_order, remarks, convert)


def _filled(cells: Sequence[str]) -> list[str]:
    return list(filter(None, map(str.strip, cells)))


def _rows(text: str, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    """The rows that are not blank, each with the line on which it starts."""
    padded = re.search(f'{re.escape(delimiter)} +"', text[:10_000]) is not None
    # Tab-separated files are often written with no quoting, so a quote in one may be just a quote.
    unquoted = delimiter == "\t" and re.search(r'(?m)(?:^|\t)"[^"\t\n]*"[^"\t\r\n]', text) is not None
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        skipinitialspace=padded,
        strict=strict and not padded,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
    )
    line = 1
    try:
        for cells in reader:
            if _filled(cells):
                yield cells, Place(line)
            line = reader.line_num + 1
    except csv.Error:
        raise InvalidInputError(
            f"Line {line}: A quote is not closed where its cell ends. Put the cell in quotes, and double "
            "the quotes inside it."
        ) from None


def _fit(text: str, delimiter: str) -> tuple[bool, float]:
    """How well a delimiter explains the first rows: by a known header, then by their even width."""
    rows = list(islice(_rows(text[:1_000_000], delimiter, strict=False), _LOOK_AT))
    if not rows:
        return False, 0
    width, times = Counter(len(cells) for cells, _ in rows).most_common(1)[0]
    known = _known_header(rows)
    if known is not None and len(rows[known][0]) == 1:  # A single column: nothing should be split.
        return True, times / len(rows) * (width == 1)
    return known is not None, times / len(rows) * (width > 1) + min(width, 50) / 1000


def _known_header(rows: Sequence[Row]) -> int | None:
    widest = 0
    for index, (cells, _) in enumerate(rows[:_LOOK_AT]):
        names = [fields.plain_name(cell[:50]) for cell in _filled(cells)]
        unsplit = len(cells) == 1 and re.search(r"[,;\t|]", cells[0])
        # Title rows are narrow. Below a wide row, a cell that says "text" is data.
        if fields.text_name(names) and not unsplit and (len(names) > widest or widest <= 2):
            # A lone "Notes" above a wider header is the sheet's title.
            below = _filled(rows[index + 1][0]) if index + 1 < len(rows) else []
            if len(names) > 1 or len(below) < 2 or not _is_header(below):
                return index
        widest = max(widest, len(names))
    return None


def _header_index(rows: Sequence[Row]) -> int | None:
    if (known := _known_header(rows)) is not None:
        return known
    filled = [_filled(cells) for cells, _ in rows[:_LOOK_AT]]
    widest = max(map(len, filled), default=0)
    for index, cells in enumerate(filled):
        below = filled[index + 1] if index + 2 < len(filled) else []
        # Merged cells that group the columns leave gaps, with the real header under them.
        groups = len(below) > len(cells) and _is_header(below) and rows[index][0][0].strip() != ""
        if len(cells) > 1 and len(cells) > widest / 2 and not groups:
            has_header = _is_header(cells) and index + 1 < len(rows) and not _is_data(rows[index:])
            return index if has_header else None
    return None


def _is_header(names: Sequence[str]) -> bool:
    """Whether none of the cells is a sentence, or a number other than a year."""
    numbers = (not re.search(r"[^\W\d]", name) and not re.fullmatch(r"\d{4}", name) for name in names)
    sentences = (ends_sentence(name) and len(name) > 20 and "?" not in name for name in names)
    return not any(numbers) and not any(sentences)


def _columns(rows: Sequence[Row]) -> Iterator[tuple[str, list[str]]]:
    """Each filled cell of the first row, with the filled ones under it. A repeated header is passed over."""
    body = (cells for cells, _ in rows[1:_LOOK_AT] if cells != rows[0][0])
    for column in zip_longest(rows[0][0], *body, fillvalue=""):
        top, *below = map(str.strip, column)
        if top and any(below):
            yield top, list(filter(None, below))


def _style(cell: str) -> str:
    return "figure" if re.search(r"[\d@]", cell) else "capital" if cell[0].isupper() else "plain"


def _stands_out(rows: Sequence[Row]) -> bool:
    """Whether some cell of the first row is written unlike all those under it, as a column's name is."""
    return any(_style(top) not in map(_style, below) for top, below in _columns(rows))


def _is_data(rows: Sequence[Row]) -> bool:
    """Whether the first row is like the others: it has their words, or their mix of styles."""
    columns = list(_columns(rows))
    echoed = any(
        top in below or (" " in top and top.split()[0] in (cell.split()[0] for cell in below))
        for top, below in columns
    )
    styles = {_style(top) for top, _ in columns if not top.isupper() and not top.isdigit()}
    return (echoed or len(styles) > 1) and not _stands_out(rows)


def _names(header: Sequence[str]) -> list[str]:
    """A distinct name for each column."""
    names, uses = [], Counter[str]()
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        plain = fields.plain_name(name) or name
        uses[plain] += 1
        names.append(name if uses[plain] == 1 else f"{name} {uses[plain]}")
    return names


def _entry(names: Sequence[str], row: Row, delimiter: str, tidy: Callable[[str], str]) -> Piece:
    cells, place = row
    if _filled(cells[len(names) :]):
        raise InvalidInputError(
            f"{place} has {len(cells)} cells, and the header has {len(names)}. "
            f"Put quotes around a cell that holds {delimiter!r}."
        )
    padded = zip(names, [*cells, *[""] * len(names)], strict=False)
    values = {name: tidy(cell) for name, cell in padded if cell or not re.fullmatch(r"column \d+", name)}
    return Piece(values, place)
