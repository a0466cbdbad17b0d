import io
import re
import zipfile

import pytest
from docx import Document
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from pypdf import PdfReader, PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from graphmem.errors import InvalidInputError
from graphmem.files.decoding import decode
from graphmem.files.documents.blocks import to_pieces
from graphmem.files.documents.markdown import markdown_blocks
from graphmem.files.documents.plain_text import text_blocks
from graphmem.files.readers import read_file


def read(path, **options):
    return [(piece.row["text"], piece.place.number) for piece in read_file(path, **options).pieces]


def texts(path, **options):
    return [text for text, _ in read(path, **options)]


def pdf(*pages, password=None):
    """Each page is a list of (size, height, text)."""
    writer = PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(name): NameObject(value) for name, value in font.items()})
    for lines in pages:
        page = writer.add_blank_page(612, 792)
        fonts = DictionaryObject({NameObject("/F"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        stream = DecodedStreamObject()
        stream.set_data("\n".join(f"BT /F {s} Tf 72 {y} Td ({text}) Tj ET" for s, y, text in lines).encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def docx(body, **parts):
    """An empty document from python-docx, with this body and these parts."""
    empty, file = io.BytesIO(), io.BytesIO()
    Document().save(empty)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    own = {
        f"word/{name}.xml": f'<{name} xmlns="{namespace}" xmlns:w="{namespace}">{xml}</{name}>'
        for name, xml in {"document": f"<body>{body}</body>", **parts}.items()
    }
    with zipfile.ZipFile(empty) as base, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in base.namelist():
            archive.writestr(name, own.get(name) or base.read(name))
    return file.getvalue()


def paragraph(text, properties=""):
    return f"<p><pPr>{properties}</pPr><r><t>{text}</t></r></p>"


def test_strict_open_xml_reads_as_the_usual_form(tmp_path):
    usual = zipfile.ZipFile(io.BytesIO(docx(paragraph("The ferry sails at six."))))
    with zipfile.ZipFile(tmp_path / "strict.docx", "w") as strict:
        for name in usual.namelist():
            old = rb"schemas\.openxmlformats\.org/(wordprocessingml|officeDocument)/2006/"
            strict.writestr(name, re.sub(old, rb"purl.oclc.org/ooxml/\1/", usual.read(name)))
    assert texts(tmp_path / "strict.docx") == ["The ferry sails at six."]


GUIDE = """\
---
title: Ferry guide
---

## Tickets

Tickets cost 4 euros.
Children ride free.

Can I bring a bike?

Yes, on the lower deck.

To renew a pass:

1. Open the app.
2. Tap Renew.

```sh
ferry renew

# not a heading
```

## Rules

- Dogs stay on a lead.
- Smoking is not allowed.

| Boat | Seats |
|---|---|
| Heron | 40 |

## To be written
"""


def test_markdown_is_split_into_complete_points_with_their_lines(write):
    assert read(write("guide.md", GUIDE)) == [
        ("Ferry guide > Tickets\nTickets cost 4 euros.\nChildren ride free.", 7),
        ("Ferry guide > Tickets\nCan I bring a bike?\nYes, on the lower deck.", 10),
        (
            "Ferry guide > Tickets\nTo renew a pass:\n1. Open the app.\n2. Tap Renew.\n"
            "```sh\nferry renew\n\n# not a heading\n```",
            14,
        ),
        ("Ferry guide > Rules\nDogs stay on a lead.", 27),
        ("Ferry guide > Rules\nSmoking is not allowed.", 28),
        ("Ferry guide > Rules\nBoat: Heron\nSeats: 40", 32),
        ("Ferry guide\nTo be written", 34),
    ]


@pytest.mark.parametrize("name", ["faq.txt", "faq.md"])
def test_every_paragraph_of_an_answer_keeps_its_question(write, name):
    faq = "Q: Is there wifi?\nA: Yes.\nQ: Is there food?\n\nA: Only snacks.\n\nThe bar shuts at nine.\n"
    assert texts(write(name, faq)) == [
        "Q: Is there wifi?\nA: Yes.",
        "Q: Is there food?\nA: Only snacks.",
        "Q: Is there food?\nThe bar shuts at nine.",
    ]


def test_plain_text_is_split_by_its_layout(write):
    text = (
        "Harbour notes\n\nThe Heron leaves at nine, unless the tide\nis low.\n\nIt is green.\nIt seats 40.\n"
    )
    assert read(write("notes.txt", text)) == [
        ("Harbour notes\nThe Heron leaves at nine, unless the tide\nis low.", 3),
        ("Harbour notes\nIt is green.", 6),
        ("Harbour notes\nIt seats 40.", 7),
    ]


def test_a_very_long_paragraph_is_cut_and_every_part_keeps_the_title(write):
    parts = texts(write("long.md", "# 手册\n\n" + "仓库很大。" * 3000 + "钥匙在抽屉里。"))
    assert len(parts) > 1 and all(part.startswith("手册\n") for part in parts)
    assert parts[-1].endswith("钥匙在抽屉里。")


def test_html_gives_its_visible_text(write):
    page = """<html><head><meta charset="windows-1251"><title>Паром</title><style>p {}</style></head>
    <body><nav><a href="/">Home</a></nav><script>track()</script><![odd]>
    <h2>Tickets</h2>
    <p>Tickets cost <b>4</b> &euro;.
    <dl><dt>Bikes?<dd>On the lower deck.</dl>
    <h2>Boats</h2><ol><li><p>Queue</p><li>Board<ul><li>mind the gap</ul></ol>
    <table><tr><th>Boat<th>Seats<tr><td>Heron<td>40</table>"""
    assert read(write("page.html", page, "cp1251")) == [
        ("Паром > Tickets\nTickets cost 4 €.", 4),
        ("Паром > Tickets > Bikes?\nOn the lower deck.", 5),
        ("Паром > Boats\n1. Queue\n2. Board\n- mind the gap", 6),
        ("Паром > Boats\nBoat: Heron\nSeats: 40", 7),
    ]


def test_a_table_used_for_layout_is_read_as_a_page(write):
    page = "<table><tr><td><h1>News</h1><p>The pier is shut.<p>The bar is open.<td>Since 1920.</table>"
    assert texts(write("page.htm", page)) == [
        "News\nThe pier is shut.",
        "News\nThe bar is open.",
        "News\nSince 1920.",
    ]


def test_a_pdf_gives_paragraphs_with_their_heading_and_page(write):
    first = [
        (20, 720, "Ferry guide"),
        (11, 690, "The Heron leaves the north pier at nine, unless"),
        (11, 677, "the tide is low."),
        (11, 650, "Tickets are sold on board and at the kiosk by"),
        (11, 40, "1"),
    ]
    second = [(11, 720, "the gate."), (11, 690, "Dogs ride free.")]
    contents = read_file(write("guide.pdf", pdf(first, second, [])))
    assert [(piece.row["text"], piece.place.within("guide.pdf")) for piece in contents.pieces] == [
        (
            "Ferry guide\nThe Heron leaves the north pier at nine, unless the tide is low.",
            "guide.pdf, page 1",
        ),
        ("Ferry guide\nTickets are sold on board and at the kiosk by the gate.", "guide.pdf, page 1"),
        ("Ferry guide\nDogs ride free.", "guide.pdf, page 2"),
    ]
    assert "page 3" in contents.remarks[0]


def test_a_damaged_pdf_is_quoted_in_no_log_and_the_hosts_own_pdfs_still_are(write, caplog):
    data = b"quince\n" + pdf([(11, 700, "Text.")])
    assert (texts(write("odd.pdf", data)), caplog.text) == (["Text."], "")
    PdfReader(io.BytesIO(data))
    assert "quinc" in caplog.text


def test_a_word_document_gives_headings_steps_tables_and_accepted_changes(write):
    step = '<numPr><numId w:val="1"/></numPr>'
    rows = [("Boat", "Seats"), ("Heron", "40")]
    body = (
        paragraph("Ferry guide", '<pStyle w:val="berschrift1"/>')
        + "<p><r><t>It costs </t></r><del><r><delText>3</delText></r></del><ins><r><t>4.</t></r></ins></p>"
        + paragraph("Queue", step)
        + paragraph("Board", step)
        + f"<tbl>{''.join(f'<tr><tc>{paragraph(a)}</tc><tc>{paragraph(b)}</tc></tr>' for a, b in rows)}</tbl>"
    )
    data = docx(
        body,
        styles='<style w:styleId="berschrift1"><name w:val="heading 1"/></style>',
        numbering='<abstractNum w:abstractNumId="0"><lvl><numFmt w:val="decimal"/></lvl></abstractNum>'
        '<num w:numId="1"><abstractNumId w:val="0"/></num>',
    )
    assert read(write("guide.docx", data)) == [
        ("Ferry guide\nIt costs 4.", 2),
        ("Ferry guide\n1. Queue\n2. Board", 3),
        ("Ferry guide\nBoat: Heron\nSeats: 40", 6),
    ]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("cut.pdf", lambda: pdf([(11, 700, "Text.")])[:200], "not a readable PDF"),
        ("scan.pdf", lambda: pdf([]), "OCR"),
        ("locked.pdf", lambda: pdf([(11, 700, "Text.")], password="x"), "password"),
        ("old.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(100), "not a readable Word document"),
        ("huge.docx", lambda: docx(" " * 100_000_001), "100 MB"),
        ("picture.txt", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary"),
        (
            "stray.txt",
            lambda: b"Guide\n\nThe pier is shut\0 today, and open on Monday.\n",
            "Line 3 has a NUL",
        ),
        ("mixed.txt", lambda: "仓库的钥匙在抽屉里\n".encode() + b"caf\xe9 ok", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_its_cause(write, name, make, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_file(write(name, make()))


WESTERN = ["Café.", "Größe: 5 €.", "It’s “fine” – a good résumé.", "A ação é rápida.", "¿Dónde está el baño?"]
CHINESE = ["钥匙。", "仓库的钥匙在蓝色抽屉里。", "The key is in 蓝色抽屉."]
UNICODE = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, "cp1252") for text in WESTERN]
    + [(text, "gb18030") for text in CHINESE]
    + [("Café 北京 is open.", encoding) for encoding in UNICODE],
)
def test_other_encodings_and_line_endings_give_the_same_text(write, text, encoding):
    assert texts(write("note.md", f"# Note\r\n\r\n{text}\r\n", encoding)) == [f"Note\n{text}"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Ключ лежит в синем ящике.", "cp1251"),
        ("仓库的钥匙在蓝色抽屉里。", "gb18030"),
        ("鍵は青い引き出しの中にあります。", "cp932"),
        ("열쇠는 파란 서랍 안에 있습니다.", "cp949"),
        ("Klíč od skladu leží v modré zásuvce. Schůzka se přesouvá na středu, přijďte včas.", "cp1250"),
        ("Deponun anahtarı mavi çekmecede. Toplantı çarşamba gününe ertelendi. Işığı söndürün.", "cp1254"),
        ("Klucz leży w niebieskiej szufladzie, obok książki.", "cp1250"),
        ("Klíč leží v knihovně.", "cp1250"),
        ("A reunião não é na terça, então avise a recepção.", "cp1252"),
        ("Le café est fermé. Nous déjeunons à côté de la gare, où l'été est très agréable.", "cp1252"),
    ],
)
def test_the_encoding_is_found_and_named(write, text, encoding):
    contents = read_file(write("note.txt", text, encoding))
    assert (contents.pieces[0].row["text"], contents.encoding) == (text, encoding)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("It’s “fine” – naïve résumé.", "cp1252"), ("The key is in 北京.", "gb18030"), ("Café 北京", "gb18030")],
)
def test_a_guess_from_a_few_characters_is_named_and_can_be_overruled(write, text, encoding):
    path = write("note.txt", text, encoding)
    guessed = read_file(path)
    assert guessed.pieces[0].row["text"] == path.read_bytes().decode(guessed.encoding)
    assert texts(path, encoding=encoding) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "✓é",
        "½×Привет-#é",
        "°©ok-b",
        '<meta charset="windows-1252"> café',
        "a ~{<:Ky~} b",
        "BMW 5",
        "1 +AGE- 2",
    ],
)
def test_valid_utf_8_is_never_taken_for_anything_else(write, text):
    assert texts(write("note.txt", text)) == [text]


@pytest.mark.parametrize(
    ("text", "declared", "encoding"),
    [
        ("Ключ.", "koi8-r", "koi8_r"),
        ("Ťuk.", "iso-8859-2", "iso8859_2"),
        ("5 € – né", "iso-8859-1", "cp1252"),
        ("5 €", "iso-8859-15", "iso8859_15"),
        ("鍵は C:\\鍵 に①", "shift_jis", "cp932"),
    ],
)
def test_a_declared_encoding_is_followed(write, text, declared, encoding):
    assert texts(write("page.html", f'<meta charset="{declared}"><p>{text}', encoding)) == [text]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["Ключ.", "a" * 30 + "🔑" * 40, "🔑" * 40])
def test_a_byte_order_mark_overrules_the_encoding_that_a_reader_expects(text, encoding):
    assert decode(text.encode(encoding), "utf-8")[0] == decode(text.encode(encoding), "koi8-r")[0] == text


def test_a_named_encoding_overrides_the_guess_but_not_a_byte_order_mark(write):
    assert texts(write("a.txt", "Ключ.", "koi8_r"), encoding="koi8_r") == ["Ключ."]
    assert texts(write("b.txt", "Ключ.", "utf-8-sig"), encoding="koi8_r") == ["Ключ."]
    with pytest.raises(InvalidInputError, match="Line 2 is not valid utf-8"):
        read_file(write("c.txt", "Menu\nCafé au lait", "cp1252"), encoding="utf-8")


LINES = st.tuples(
    st.sampled_from(["", "", "\n", "# ", "\n## ", "- ", "1. ", "Q: ", "A: ", "> ", "    ", "===\n", "```\n"]),
    st.sampled_from(["", ".", "?", ":", " and so on", "。"]),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(LINES, max_size=12), st.sampled_from([text_blocks, markdown_blocks]))
def test_splitting_loses_no_word(lines, blocks_of):
    text = "\n".join(f"{start}Word{number}{end}" for number, (start, end) in enumerate(lines))
    found = [piece.row["text"] for piece in to_pieces(blocks_of(text))]
    assert all(point.strip() for point in found)
    assert set(re.findall(r"Word\d+", "\n".join(found))) == set(re.findall(r"Word\d+", text))


@pytest.mark.parametrize("tag", ["nav", "button", "select", "svg", "noscript", "iframe", "template"])
def test_an_unclosed_tag_does_not_hide_the_rest_of_a_page(write, tag):
    page = f"<{tag}>Menu</{tag}><p>The pier is shut.</p>\n<{tag} class=x><p>The bar is open.</p>"
    path = write("page.html", page)
    assert texts(path) == ["The pier is shut.", "The bar is open."]
    assert read_file(path).remarks[0].startswith(f"Line 2: <{tag}> is never closed")


@pytest.mark.parametrize("start", ["<script>", "<style>", "<!--"])
def test_a_page_that_ends_inside_a_script_or_comment_gets_a_remark(write, start):
    contents = read_file(write("page.html", f"<script>'<nav>'</script><p>Shut.</p>{start}<p>Open."))
    (remark,) = contents.remarks
    assert len(contents.pieces) == 1 and "the rest is left out" in remark


def test_text_after_the_end_of_a_page_or_deep_inside_it_is_read(write):
    page = "<div>" * 1500 + "Deep." + "</div>" * 1500 + "</body></html><p>Late.</p>"
    assert texts(write("page.html", page)) == ["Deep.", "Late."]
    deeper = write("page.html", "<div>" * 5000 + "Deep.")
    if etree.LIBXML_VERSION < (2, 12):  # As on Windows. It has no limit.
        assert texts(deeper) == ["Deep."]
    else:
        with pytest.raises(InvalidInputError, match="nested too deeply"):
            read_file(deeper)


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u3000"])
def test_markdown_typed_with_other_spaces_reads_alike(write, space):
    text = "#_Rules\n_\n-_Dogs stay on a lead.\n-_Bikes go below.\n\n1._Queue\n2._Board\n"
    assert read(write("a.md", text.replace("_", space))) == read(write("b.md", text.replace("_", " ")))


def test_a_lists_attributes_do_not_disturb_its_numbers(write):
    assert texts(write("page.html", '<ol items="{}"><li>Queue<li>Board</ol>')) == ["1. Queue\n2. Board"]


@pytest.mark.parametrize("start", ["<nav>", "<title>", "<iframe>", "<nav><div></nav>"])
def test_a_tag_that_only_its_parent_closes_hides_nothing(write, start):
    path = write("page.html", f"<body><div>\n{start}\n<p>Shut.</p></div>\n<p>Open.</p></body></html>")
    assert read(path) == [("Shut.", 3), ("Open.", 4)]
    (remark,) = read_file(path).remarks
    assert remark.startswith("Line 2: <")


def test_a_tag_in_an_attribute_or_one_that_closes_itself_gets_no_remark(write):
    contents = read_file(write("page.html", '<svg/><p title="<nav >">Shut.</p><NAV>Menu</NAV ><!-- a -->'))
    assert ([piece.row["text"] for piece in contents.pieces], contents.remarks) == (["Shut."], ())


def test_an_unclosed_tag_in_a_table_leaves_its_cells_apart(write):
    page = "<table><tr><th>Boat<th>Seats<tr><td><button>Heron<td>40<tr><td>Tern<td>12</table>"
    assert texts(write("page.html", page)) == ["Boat: Heron\nSeats: 40", "Boat: Tern\nSeats: 12"]
