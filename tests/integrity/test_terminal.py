import json

import pytest

from graphmem.cli.output import show, tell

UNSAFE = "\x1b\x7f\x85\x9b\u2028\u202a\u202d\u202e\u2066\u2069\ufff9\U000e0041"
WRITING = [
    "مرحبا\u200f (بالعالم)\u061c",
    "שלום\u200e abc",
    "می\u200cخواهم",
    "👩\u200d👩\u200d👧 ❤\ufe0f",
    "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    "ภาษา\u200bไทย",
]


@pytest.mark.parametrize("character", UNSAFE, ids=ascii)
def test_what_steers_a_terminal_is_spelled_out(capsys, character):
    text = f"invoice{character}fdp.exe"
    show(None, False, text)
    tell(text)
    assert capsys.readouterr() == (ascii(text)[1:-1] + "\n",) * 2
    show({text: text}, True, None)
    printed = capsys.readouterr().out
    assert printed.isascii() and character not in printed
    assert json.loads(printed) == {text: text}


@pytest.mark.parametrize("as_json", [False, True])
def test_ordinary_writing_is_left_alone(capsys, as_json):
    for text in WRITING:
        show(text, as_json, text)
        assert text in capsys.readouterr().out
