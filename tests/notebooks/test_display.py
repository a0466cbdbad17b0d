"""Results as Jupyter shows them."""

import html

from graphmem import Hits, Reply

MARKUP = "<img src=x onerror=alert(1)> costs $5 and $6"


async def test_results_show_as_tables_in_which_text_stays_text(embedded, scope):
    await embedded.add(MARKUP, scope=scope, source="<b>prices</b>")
    hits = await embedded.search("costs", scope=scope)
    for value in (hits, await embedded.list(scope=scope), Reply("", hits, MARKUP)):
        shown = value._repr_html_()
        assert "<table>" in shown and html.escape(MARKUP) in shown and "prices" in shown
        assert "<img" not in shown and "<b>" not in shown


async def test_status_and_doctor_show_what_is_pending(embedded, scope):
    await embedded.add("Tea is at four.", scope=scope)
    assert "0 ready, 1 pending" in (await embedded.status(scope=scope))._repr_html_()
    assert "graphmem build" in (await embedded.doctor(scope=scope))._repr_html_()
    await embedded.build(scope=scope)


def test_no_hits_is_told_apart_from_nothing_built():
    assert "No memories." in Hits()._repr_html_()
    assert "still being built" in Hits(pending=2)._repr_html_()
