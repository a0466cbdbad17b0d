"""What an operator sees of a server: authors, renames, probes and spans."""

import json
import subprocess
import sys
import time

import httpx
from prometheus_client.parser import text_string_to_metric_families

from graphmem import GraphMemory, Scope, sync
from graphmem.guards.root import open_store
from graphmem.ledger import meta
from tests.server.conftest import Served
from tests.support import PROJECT

TRACED = """
import json, sys
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from graphmem import GraphMemory, Scope, sync
from tests.server.conftest import Served

provider, spans = TracerProvider(), InMemorySpanExporter()
provider.add_span_processor(SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)
served = Served(GraphMemory(sys.argv[1]), 100)
client = served.client(user=Scope.user("secretuser"), reads=(Scope("secretscope"),))
client.get("/v1/memories?scope=secretscope", headers={"traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"})
call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search_secretscope"}}
assert "result" in client.post("/mcp", json=call, headers={"Accept": "application/json"}).json()
served.stop()
try:
    sync.GraphMemory(sys.argv[1]).add("secrettext", scope="secretscop")
finally:
    print(json.dumps([json.loads(span.to_json()) for span in spans.get_finished_spans()]))
"""


async def test_the_token_says_who_wrote_it(served, user, scope):
    ann, service = served.client(user=user, writes=(scope,)), served.token(writes=(scope,))
    body = {"text": "Pier 4 is shut.", "scope": scope.name}
    assert ann.post("/v1/memories", json=body | {"author": "someone"}).status_code == 422
    path = f"/v1/memories/{ann.post('/v1/memories', json=body).json()['id']}"
    served.client(service).patch(path, json={"text": "Pier 4 is open."})
    authors = [user.name, f"token:{service.split('_')[1]}"]
    assert [each["author"] for each in ann.get(f"{path}/history").json()["versions"]] == authors
    assert [each.author for each in await served.memory.audit() if each.scope == scope.node_set] == authors

    ann.post("/v1/erase", json={"confirm": user.name})
    assert user.name not in ann.get(f"{path}/history").text + repr(await served.memory.audit())


async def test_a_back_end_signs_a_guest_in_and_old_names_give_the_new(served, user, scope, other):
    guest = served.client(backend=True, reads=(scope,), headers={"X-Graphmem-User": f"guest-{user.name}"})
    id = guest.post("/v1/memories", json={"text": "I keep bees."}).json()["id"]
    assert guest.post("/v1/rename", json={"new": user.name, "merge": True}).json() == {"user": user.name}
    assert (stale := guest.get("/v1/memories")).status_code == 409 and repr(user) in stale.json()["detail"]
    assert (stale := guest.delete(f"/v1/memories/{id}")).status_code == 409 and user.name in stale.text
    ann = served.client(user=user)
    assert ann.get("/v1/memories").json()["total"] == 1

    await served.memory.rename(scope, other)
    theirs, strangers = (each.get(f"/v1/memories?scope={scope}") for each in (guest, ann))
    assert (theirs.status_code, strangers.status_code) == (409, 403)
    assert other.name in theirs.text and other.name not in strangers.text


def test_probes_need_no_token_and_name_nothing(new_store):
    memory, user = sync.GraphMemory(**new_store), Scope.user("secretuser")
    served = Served(GraphMemory(**new_store), 100)
    get = httpx.Client(base_url=served.url, trust_env=False, timeout=60).get
    try:
        memory.add("secrettext", scope=user)
        served.client(user=user).get("/v1/memories/secretid")
        get("/secretpath")
        assert get("/readyz").json() == {"status": "ready"}
        text = get("/metrics").text
        samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
        values = {(each.name, *sorted(each.labels.values())): each.value for each in samples}
        assert "secret" not in text and values["graphmem_oldest_pending_seconds",] > 0
        assert (values["graphmem_pending_memories",], values["graphmem_failed_memories",]) == (1, 0)
        assert values["graphmem_requests_total", "/v1/memories/{id}", "404", "GET"] == 1
        assert values["graphmem_request_seconds_count", "-", "GET"] == 1

        with (newer := open_store(memory.settings)).database.write() as connection:
            meta.put(connection, "format", "999")
        newer.close()
        time.sleep(0.6)
        assert (get("/readyz").status_code, get("/healthz").status_code) == (503, 200)
    finally:
        served.stop()
        memory.close()


def test_spans_join_the_callers_trace_and_name_nothing(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", TRACED, tmp_path], capture_output=True, text=True, cwd=PROJECT
    )
    spans = {span["name"]: span for span in json.loads(done.stdout)}
    request = spans["GET /v1/memories"]
    assert request["context"]["trace_id"] == "0x" + "ab" * 16
    assert spans["graphmem.list"]["parent_id"] == request["context"]["span_id"]
    assert spans["graphmem.add"]["attributes"] == {"error.type": "UnknownScopeError"}
    assert "secret" not in done.stdout
