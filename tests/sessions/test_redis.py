import datetime
import ipaddress
import shutil

import pytest
import redis
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from graphmem import ConfigurationError, GraphMemory, StorageError
from graphmem.ledger.sessions.redis_server import probe
from tests import servers
from tests.sessions.conftest import contents, keys_of, said
from tests.support import files_holding, needs_server


@pytest.fixture
def own_redis():
    with needs_server(), servers.Redis() as server:
        yield server


@pytest.fixture
def tls_redis(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string("CN=graphmem test")
    day, loopback = datetime.timedelta(days=1), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([loopback]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, file, port = serialization.Encoding.PEM, tmp_path / "redis.pem", servers.free_port()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    tls = ["--tls-port", str(port), "--tls-cert-file", file, "--tls-key-file", file]
    with needs_server(), servers.Redis(*tls, "--tls-auth-clients", "no") as server:
        yield server, f"rediss://:{server.password}@127.0.0.1:{port}/0", file


async def test_a_session_is_one_expiring_key_and_its_text_is_not_in_the_root(tmp_path, redis_server, user):
    async with GraphMemory(tmp_path, redis_url=redis_server.url) as memory:
        await memory.session("s1", scope=user, ttl="1h").append(said("quokka, +1 415 555 0132"))
    [(key, held)] = keys_of(redis_server.url, user).items()
    assert "quokka, [redacted phone]" in str(held) and user.name not in key
    with redis.Redis.from_url(redis_server.url) as client:
        assert 0 < client.ttl(key) <= 3600
    assert not files_holding(tmp_path, "quokka")


@pytest.mark.parametrize("remove", ["reset", "erase"])
async def test_reset_and_erase_remove_a_users_keys(new_store, redis_server, user, remove):
    async with GraphMemory(**new_store, redis_url=redis_server.url, allow_reset=True) as memory:
        await memory.session("s1", scope=user).append(said("quokka"))
        await memory.session("s2", scope=user).set_goal("wombat")
        assert keys_of(redis_server.url, user)
        await (memory.reset() if remove == "reset" else memory.erase(user))
        assert not keys_of(redis_server.url, user)


async def test_stores_that_share_a_redis_leave_each_other_and_strangers_alone(tmp_path, own_redis, user):
    first, second = (GraphMemory(tmp_path / n, redis_url=own_redis.url, allow_reset=True) for n in "ab")
    with redis.Redis.from_url(own_redis.url) as client:
        client.set("stranger", "here")
        await second.session("s1", scope=user).append(said("second"))
        for remove in (first.session("s1", scope=user).clear, first.reset, lambda: first.erase(user)):
            await first.session("s1", scope=user).append(said("first"))
            await remove()
            assert await contents(second.session("s1", scope=user)) == ["second"]
            assert client.dbsize() == 2
        assert not [name for name in client.info("commandstats") if "flush" in name or "scan" in name]


async def test_tls_works_and_a_stopped_server_is_an_error_without_the_password(tmp_path, tls_redis, user):
    server, url, certificate = tls_redis
    with pytest.raises(StorageError, match="certificate verify failed"):
        probe(GraphMemory(tmp_path / "store", redis_url=url).settings)
    async with GraphMemory(tmp_path / "store", redis_url=f"{url}?ssl_ca_certs={certificate}") as memory:
        probe(memory.settings)
        session = memory.session("s1", scope=user)
        await session.append(said("hello"))
        assert await contents(session) == ["hello"]
        server.stop()
        for attempt in (session.messages, lambda: session.append(said("quokka"))):
            with pytest.raises(StorageError, match="GRAPHMEM_REDIS_URL") as failure:
                await attempt()
            assert server.password not in str(failure.value)
        server.start()
        assert await contents(session) == ["hello"]


async def test_a_refused_write_is_an_error_that_quotes_no_message(tmp_path, own_redis, user):
    with redis.Redis.from_url(own_redis.url) as client:
        client.config_set("maxmemory", 1)
    async with GraphMemory(tmp_path, redis_url=own_redis.url) as memory:
        with pytest.raises(StorageError, match="maxmemory") as failure:
            await memory.session("s1", scope=user).append(said("quokka"))
    assert "HSET" not in str(failure.value) and "quokka" not in str(failure.value)


@pytest.mark.parametrize(
    "url", ["hunter2", "http://:hunter2@127.0.0.1:{}", "redis://:hun/ter2@127.0.0.1:{}", "{url}?hunter2=1"]
)
def test_a_malformed_url_is_refused_without_repeating_it(tmp_path, redis_server, url):
    settings = GraphMemory(tmp_path, redis_url=url.format(redis_server.port, url=redis_server.url)).settings
    with pytest.raises(ConfigurationError, match="must look like") as failure:
        probe(settings)
    assert "ter2" not in str(failure.value)


async def test_in_an_outage_reset_changes_nothing_and_erase_still_hides(new_store, own_redis, user, tmp_path):
    async with GraphMemory(**new_store, redis_url=own_redis.url, allow_reset=True) as memory:
        session = memory.session("s1", scope=user)
        await session.append(said("quokka"))
        await memory.add("A note", scope=user)
        own_redis.kill()
        for attempt in (memory.reset, lambda: memory.backup(tmp_path / "backup.zip")):
            with pytest.raises(StorageError):
                await attempt()
        assert len(await memory.list(scope=user)) == 1 and not await memory.snapshots()
        assert not (tmp_path / "backup.zip").exists()

        with pytest.raises(StorageError, match="is erased"):
            await memory.erase(user)
        await memory.build()  # Redis being down does not stop a build.
        own_redis.start()
        assert keys_of(own_redis.url, user) and await contents(session) == []
        await memory.build()
        assert not keys_of(own_redis.url, user)


async def test_turning_redis_on_keeps_a_session_and_forgetting_it_is_an_error(plain, redis_server, user):
    await plain.session("s1", scope=user).append(said("in the ledger"))
    async with GraphMemory(plain.root, redis_url=redis_server.url) as memory:
        await memory.session("s1", scope=user).append(said("in Redis"))
        assert await contents(memory.session("s1", scope=user)) == ["in the ledger", "in Redis"]
    assert "in the ledger" in str(keys_of(redis_server.url, user))
    with pytest.raises(ConfigurationError, match="GRAPHMEM_REDIS_URL"):
        await plain.session("s1", scope=user).messages()


@pytest.mark.parametrize("other_disk", [False, True])
async def test_a_moved_store_keeps_its_sessions(tmp_path, redis_server, user, other_disk):
    async with GraphMemory(tmp_path / "a", redis_url=redis_server.url) as memory:
        await memory.session("s1", scope=user).append(said("hello"))
    if other_disk:
        shutil.copytree(tmp_path / "a", tmp_path / "b")
        shutil.rmtree(tmp_path / "a")
    else:
        (tmp_path / "a").rename(tmp_path / "b")
    async with GraphMemory(tmp_path / "b", redis_url=redis_server.url) as moved:
        assert await contents(moved.session("s1", scope=user)) == ["hello"]
        await moved.erase(user)
    assert not keys_of(redis_server.url, user)


async def test_a_copied_store_never_touches_the_originals_keys(request, new_store, redis_server, user):
    async with GraphMemory(**new_store, redis_url=redis_server.url) as memory:
        for id in ("s1", "s2"):
            await memory.session(id, scope=user).append(said("original"))
    before = keys_of(redis_server.url, user)
    assert len(before) == 2
    root, url = shutil.copytree(memory.root, memory.root.with_name("copy")), new_store["database_url"]
    if url:
        with request.getfixturevalue("postgres").connect() as connection:
            name = url.rpartition("/")[2]
            connection.execute(f"CREATE DATABASE {name}_copy TEMPLATE {name}")
    async with GraphMemory(root, database_url=url and f"{url}_copy", redis_url=redis_server.url) as copy:
        await copy.session("s1", scope=user).append(said("copy"))
        assert await contents(copy.session("s1", scope=user)) == ["copy"]
        await copy.erase(user)
    assert keys_of(redis_server.url, user) == before
