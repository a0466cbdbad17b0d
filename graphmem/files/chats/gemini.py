"""Gemini in Google Takeout's "My Activity": the prompts, newest first, in the account's language."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from lxml import html
from lxml.html import HtmlElement

from graphmem.files.chats.turns import Turn, thread_name
from graphmem.files.date_words import CLOCK, in_numbers
from graphmem.files.documents.html import visible_text
from graphmem.files.json_parsing import JsonStream

_CHAT = re.compile(r"gemini\.google\.com/\w+/(?:\w+/)?(\w+)")
_ENGLISH = re.compile(r"(?:Prompted|Asked|Said)\s")
_GENERATED = re.compile(r"\n\d+ generated \w+\.\Z")


class _Activity(NamedTuple):
    title: str
    answer: str
    at: str
    links: str


def read(json: JsonStream) -> Iterator[Turn]:
    found = []
    for each in json.items():
        if "Gemini" in each["header"]:
            answer = "".join(part["html"] for part in each.get("safeHtmlItem") or ())
            links = str([each.get("titleUrl"), each.get("details")])
            found.append(_Activity(each["title"], visible_text(answer), each["time"], links))
    yield from _turns(found)


def read_page(page: HtmlElement) -> Iterator[Turn]:
    """A card has the prompt, any attachments, the time and the answer, parted only by line breaks."""
    found = []
    for card in page.find_class("outer-cell"):
        body, *others = card.find_class("content-cell")
        if "Gemini" not in card.text_content().partition(body.text_content())[0]:
            continue
        lines = html.tostring(body, encoding="unicode", with_tail=False).partition(">")[2].split("<br>")
        end = next((n for n, line in enumerate(lines) if re.search(r"<(?!a\b|img|/)", line)), len(lines))
        time = max(n for n, line in enumerate(lines[:end]) if n and _is_time(line))
        files = next((n for n in range(2, time) if re.match(r"-\s*<a |<img ", lines[n])), time + 1)
        title = "\n".join(html.fragment_fromstring(line, "p").text_content() for line in lines[: files - 1])
        links = " ".join(link.get("href", "") for each in others for link in each.iter("a"))
        answer = visible_text("<br>".join(lines[time + 1 :]))
        found.append(_Activity(_GENERATED.sub("", title), answer, visible_text(lines[time]), links))
    times = in_numbers([each.at for each in found])
    yield from _turns([each._replace(at=at) for each, at in zip(found, times, strict=True)])


def _is_time(line: str) -> bool:
    return len(line) < 80 and bool(re.search(CLOCK, line) and re.search(r"\d{4}", line))


def _turns(activities: Sequence[_Activity]) -> Iterator[Turn]:
    label = _label([each.title for each in activities if each.answer])
    for title, answer, at, links in reversed(activities):
        start = _ENGLISH.match(title) or re.match(re.escape(label), title)
        is_prompt = start and (start[0] or answer)  # Feedback and the like are activity too.
        chat = _CHAT.search(links)
        thread = thread_name("Gemini", chat[1] if chat else re.split("[T ]", at)[0])
        yield Turn(title[start.end() :] if start and is_prompt else "", "user", at, thread)
        if is_prompt and answer:
            yield Turn(answer, "assistant", at, thread)


def _label(titles: Sequence[str]) -> str:
    """The account's words for "Prompted": what most answered titles start with, up to any colon."""
    start, times = max(Counter(t[:3] for t in titles).items(), key=lambda pair: pair[1], default=("", 0))
    columns = zip(*(title[:40] for title in titles if title.startswith(start)), strict=False)
    shared = "".join(column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns))
    found = _ENGLISH.match(shared) or re.match(r"[^:：\n]*[:：]\s*|[^\xa0\n]*\xa0", shared)
    if 2 * times <= len(titles):
        return ""
    return found[0] if found else shared[: shared.rfind(" ") + 1] * (len(set(titles)) > 1)
