import json
import socket
from urllib.parse import quote

import httpx
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from graphmem import InvalidInputError, Rights, Scope
from graphmem.server.middleware import MAX_BODY
from tests.support import files_holding, texts

BEES = "I keep bees on the roof."
BODIES = {
    "/v1/memories": {"text": "Something else."},
    "/v1/memories/{id}": {"text": "Something else."},
    "/v1/remember": {"messages": [{"role": "user", "content": "Something else."}]},
    "/v1/search": {"query": "bees"},
    "/v1/rename": {"new": "someone-else", "merge": True},
    "/v1/context": {"query": "bees"},
    "/v1/entity": {"name": "bees"},
    "/v1/path": {"a": "bees", "b": "roof"},
}
REFUSED = {"/v1/entity": 404, "/v1/path": 404, "/v1/rename": 403}


def operations(served):
    paths = httpx.get(f"{served.url}/openapi.json", trust_env=False).json()["paths"]
    return [(method, path) for path in paths if path != "/healthz" for method in paths[path]]


def test_a_conversation_is_remembered_and_changed_one_statement_at_a_time(served, user):
    ann, bob = served.client(user=user), served.client(user=Scope.user(f"not-{user.name}"))
    body = {"messages": [{"role": "user", "content": "I live in Leeds and I am allergic to sesame."}]}
    first, again = (ann.post("/v1/remember", json=body).json() for _ in range(2))
    assert (len(first["saved"]), again) == (1, {"saved": [], "repeated": 1, "off_the_record": 0})
    path = f"/v1/memories/{ann.get('/v1/profile').json()['statements'][1]['id']}"

    assert (bob.get(path).status_code, ann.get(path).json()["text"]) == (404, "I live in Leeds")
    assert ann.patch(path, json={"pinned": True}).json()["pinned"] is True
    assert ann.patch(path, json={"text": "I live in York"}).json()["pinned"] is True
    assert ann.delete(path).status_code == 204

    assert [each["text"] for each in ann.get("/v1/profile").json()["statements"]] == [
        "I am allergic to sesame."
    ]


def test_a_memorys_life(serve, back_end, user):
    ann = serve(back_end).client(user=user)
    saved = ann.post("/v1/memories", json={"text": BEES, "source": "chat", "metadata": {"n": 1}})
    path = f"/v1/memories/{saved.json()['id']}"
    assert (saved.status_code, ann.get(path).json()["text"]) == (201, BEES)
    assert ann.post("/v1/search", json={"query": "insects"}).json()["hits"][0]["text"] == BEES
    assert BEES in ann.post("/v1/context", json={"query": "hobbies"}).json()["context"]
    assert ann.get("/v1/profile").json()["statements"][0]["text"] == BEES
    assert ann.patch(path, json={"pinned": True}).json()["pinned"] is True
    changed = ann.patch(path, json={"text": "I keep hens."}).json()
    assert (changed["pinned"], changed["source"], changed["metadata"]) == (True, "chat", {"n": 1})
    assert [each["state"] for each in ann.get(f"{path}/history").json()["versions"]] == [
        "superseded",
        "current",
    ]
    assert (ann.delete(path).status_code, ann.get(path).status_code) == (204, 404)
    assert ann.get("/v1/memories").json() == {"memories": [], "total": 0, "next_offset": None}
    assert [json.loads(line).get("text") for line in ann.get("/v1/export").text.splitlines()][1] == BEES
    assert ann.post("/v1/erase", json={"confirm": "yes"}).status_code == 422
    assert ann.post("/v1/erase", json={"confirm": user.name}).json() == {"erased": 1}
    assert ann.get("/v1/export").text == ""


def test_no_route_gives_another_users_token_anything(serve, back_end, user, scope):
    served, stranger = serve(back_end), Scope.user(f"not-{user.name}")
    ann, bob = served.client(user=user, writes=(scope,)), served.client(user=stranger)
    own, shared = (
        ann.post("/v1/memories", json={"text": BEES, "scope": s}).json() for s in ("@me", scope.name)
    )
    before = ann.get("/v1/export").text
    for method, path in operations(served):
        body = {"confirm": stranger.name} if path == "/v1/erase" else BODIES.get(path, {})
        for memory in (own, shared):
            url = path.format(id=memory["id"], format="json")
            plain = bob.request(method, url, json=body)
            refused = 404 if "{id}" in path else REFUSED.get(path)
            assert plain.status_code == refused if refused else plain.is_success, (method, path)
            tries = [
                plain,
                bob.request(
                    method, url, json=body | {"scope": memory["scope"]}, params={"scope": memory["scope"]}
                ),
                bob.request(method, url, json=body | {"user": user.name}, params={"user": user.name}),
            ]
            assert not any(BEES in reply.text for reply in tries), (method, path)
            assert (
                bob.request(method, url, json=body, headers={"X-Graphmem-User": user.name}).status_code == 403
            )
        assert httpx.request(method, served.url + url, json=body, trust_env=False).status_code == 401
    assert (ann.get("/v1/export").text, ann.get(f"/v1/memories/{shared['id']}").json()["text"]) == (
        before,
        BEES,
    )


async def test_a_token_reads_and_writes_only_the_shared_scopes_that_it_names(served, user, scope, other):
    manual = await served.memory.add("Hives are inspected in May.", scope=scope)
    await served.memory.add("Hives are the secret plan.", scope=other)
    ann = served.client(user=user, reads=(scope,))
    assert [hit["text"] for hit in ann.post("/v1/search", json={"query": "hives"}).json()["hits"]] == [
        manual.text
    ]
    refused = [
        ann.post("/v1/memories", json={"text": "x", "scope": scope.name}),
        ann.delete(f"/v1/memories/{manual.id}"),
        served.client(user=user, read_only=True).post("/v1/memories", json={"text": "x"}),
        served.client(user=user, read_only=True).post("/v1/erase", json={"confirm": user.name}),
        served.client(writes=(scope,)).post("/v1/erase", json={"confirm": scope.name}),
        ann.post("/v1/search", json={"query": "hives", "scope": other.name}),
        ann.post("/v1/search", json={"query": "hives", "scope": other.name[:-1]}),
    ]
    assert {reply.status_code for reply in refused} == {403} and refused[-1].text == refused[-2].text
    assert ann.post("/v1/search", json={"query": "hives", "scope": []}).status_code == 422
    assert (
        served.client(writes=(scope,)).post("/v1/memories", json={"text": "x"}).json()["scope"] == scope.name
    )


async def test_a_back_end_acts_for_the_users_of_its_own_tenant(served, user, scope):
    name = f"李 {user.name}"
    await served.memory.add("Another tenant's.", scope=Scope.user(name, tenant="rival"))
    back_end = served.client(backend=True, tenant="acme", writes=(scope,))
    assert back_end.post("/v1/memories", json={"text": BEES}).status_code == 403
    back_end.headers["X-Graphmem-User"] = quote(name)
    back_end.post("/v1/memories", json={"text": BEES})
    assert texts(await served.memory.list(scope=Scope.user(name, tenant="acme"))) == [BEES]
    assert back_end.get("/v1/memories").json()["total"] == 1
    assert back_end.get("/v1/memories", headers={"X-Graphmem-App": "shop"}).json()["total"] == 0
    assert back_end.get("/v1/memories", headers={"X-Graphmem-Tenant": "rival"}).status_code == 403
    headers = {"X-Graphmem-User": quote(name), "X-Graphmem-Tenant": "rival"}
    assert served.client(backend=True, headers=headers).get("/v1/memories").status_code == 403


async def test_tokens_are_stored_as_digests_and_stop_when_revoked_altered_or_expired(served, user):
    memory, token = served.memory, served.token(user=user)
    assert served.client(token).get("/v1/me").json()["user"] == user.name
    assert files_holding(memory.root, token.split("_")[2]) == []
    forged = token.rpartition("_")[0] + "_Ym9i"
    expired = await memory.create_token(Rights(user=user), ttl=0.001)
    [listed, _] = [each for each in await memory.tokens() if each.rights.user == user]
    await memory.erase(user)
    assert files_holding(memory.root, user.name) == []
    assert served.client(token).get("/v1/memories").status_code == 200
    await memory.revoke_token(listed.id)
    for bad in (token, forged, expired, "x"):
        assert served.client(bad).get("/v1/me").status_code == 401
    with pytest.raises(InvalidInputError, match="no private scope"):
        await memory.create_token(Rights(reads=(user,)))


def test_a_large_body_is_refused_before_it_is_sent(served, user):
    token = served.token(user=user)
    head = f"POST /v1/memories HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n"
    unsized = f"Transfer-Encoding: chunked\r\n\r\n{MAX_BODY + 1:x}\r\n" + "x" * (MAX_BODY + 1)
    for rest in (f"Content-Length: {MAX_BODY + 1}\r\n\r\n", unsized):
        with socket.create_connection(("127.0.0.1", httpx.URL(served.url).port), timeout=20) as line:
            line.sendall((head + rest).encode())
            assert line.recv(12) == b"HTTP/1.1 413"


def test_one_users_flood_is_refused_and_stops_no_other(serve, user):
    ann, bob = (serve(rate=3).client(user=each) for each in (user, Scope.user(f"not-{user.name}")))
    replies = [ann.get("/v1/me") for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 60 and bob.get("/v1/me").is_success


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b'{"txt": "Swordfish"}', "body.txt"),
        (b'{"text": "Swordfish\\ud800"}', "text"),
        (b'{"text": "Swordfish", "at": "soon"}', "at"),
        (b'{"text": "Swordfish", "metadata": {"n": NaN}}', "metadata"),
        (b'{"text": "Swordfish"', "JSON"),
        (b"[" * 100_000, "body"),
    ],
    ids=range(6),
)
def test_a_bad_body_is_named_and_not_repeated(served, user, content, says):
    reply = served.client(user=user).post(
        "/v1/memories", content=content, headers={"Content-Type": "application/json"}
    )
    assert (
        reply.status_code in (400, 422) and says in reply.json()["detail"] and "Swordfish" not in reply.text
    )


def test_a_filter_that_a_list_does_not_have_is_refused_and_not_ignored(served, user):
    reply = served.client(user=user).get("/v1/memories", params={"metadata": '{"n": 1}'})
    assert reply.status_code == 422 and "query.metadata" in reply.json()["detail"]


async def test_mcp_gives_each_token_its_own_tools(serve, back_end, user, scope, other):
    served = serve(back_end)
    await served.memory.add("The secret plan is bees.", scope=other)

    async def use(token, *calls):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=300, trust_env=False)
        async with http, mcp.Client(streamable_http_client(f"{served.url}/mcp", http_client=http)) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            return names, [await client.call_tool(*each) for each in calls]

    search = ("search_memory", {"query": "bees"})
    names, (_, found) = await use(
        served.token(user=user, reads=(scope,)), ("save_memory", {"text": BEES}), search
    )
    assert names == [f"search_{scope.name}", "save_memory", "search_memory", "forget_memory"]
    assert BEES in found.content[0].text
    [saved] = await served.memory.list(scope=user)
    stranger = served.token(user=Scope.user(f"not-{user.name}"))
    _, (found, forgot) = await use(stranger, search, ("forget_memory", {"id": saved.id}))
    assert "bees" not in found.content[0].text and forgot.is_error
    assert (await use(served.token(user=user, read_only=True)))[0] == ["search_memory"]
    assert httpx.post(f"{served.url}/mcp", json={}, trust_env=False).status_code == 401


def test_a_stale_change_is_refused_and_forgetting_is_undone(served, user):
    ann = served.client(user=user)
    said = [{"role": "user", "content": "I live in Leeds and I am allergic to sesame."}]
    [exchange] = ann.post("/v1/remember", json={"messages": said}).json()["saved"]
    for seen in (
        ann.get("/v1/profile").json()["statements"][1],
        ann.post("/v1/memories", json={"text": BEES}).json(),
    ):
        path, version = f"/v1/memories/{seen['id']}", {"if_version": seen["version"]}
        assert ann.patch(path, json={"text": "I live in York", **version}).status_code == 200
        stale = ann.patch(path, json={"pinned": True, **version})
        assert stale.status_code == 409 and "changed" in stale.json()["detail"]
        assert ann.delete(path, params=version).status_code == 409
        now = ann.get(path).json()
        assert now["text"] == "I live in York"
        assert ann.delete(path, params={"if_version": now["version"]}).status_code == 204
        assert {each["id"] for each in ann.get("/v1/memories?state=forgotten").json()["memories"]} == {
            seen["id"]
        }
        assert served.client(user=user, read_only=True).post(f"{path}/restore").status_code == 403
        assert ann.post(f"{path}/restore").json()["text"] == "I live in York"
    assert "York and I am allergic" in ann.get(f"/v1/memories/{exchange['id']}").json()["text"]


async def test_a_search_says_whether_there_is_more(served, scope):
    await served.memory.add_many(
        [*(f"Hive {n} has a new queen." for n in range(3)), "Tax is due."], scope=scope
    )
    search = served.client(reads=(scope,)).post
    found = [search("/v1/search", json={"query": "hive queen", "limit": n}).json() for n in (2, 3)]
    assert [(len(each["hits"]), each["more"]) for each in found] == [(2, True), (3, False)]
