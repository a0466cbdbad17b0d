import base64
import ipaddress
import logging
import random
import signal
import string
import traceback
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from azure.storage.blob import BlobServiceClient, generate_container_sas
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from graphmem import GraphMemory, Scope
from graphmem.backup import blob
from graphmem.errors import ConfigurationError, InvalidInputError, StorageError
from tests.servers import Server, free_port, program
from tests.support import cli, needs_server, texts

NOTES = Scope("notes")
FAKES = "tests.models.azure_fakes"
KEY = base64.b64encode(b"the test account's key").decode()


class Azurite(Server):
    """Over https, which its OAuth mode needs. That mode checks a token's claims, not its signature."""

    stop_signal = signal.SIGKILL  # It keeps nothing, and would wait for idle connections to close.

    def __init__(self):
        self.program = program("azurite-blob")
        super().__init__()
        self.url = f"https://127.0.0.1:{self.port}/account"
        self.certificate = self.folder / "certificate.pem"
        _self_sign(self.certificate, self.folder / "key.pem")

    def command(self):
        quiet = ["--silent", "--disableTelemetry", "--skipApiVersionCheck", "--inMemoryPersistence"]
        access = ["--oauth", "basic", "--cert", self.certificate, "--key", "key.pem"]
        address = ["--blobHost", "127.0.0.1", "--blobPort", str(self.port)]
        return ["env", f"AZURITE_ACCOUNTS=account:{KEY}", self.program, *quiet, *access, *address]

    def connection_string(self, key=KEY):
        return f"AccountName=account;AccountKey={key};BlobEndpoint={self.url}"


def _self_sign(certificate_file, key_file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=loopback")
    valid = (now - timedelta(days=1), now + timedelta(days=1))
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *valid).add_extension(loopback, False)
    pem = serialization.Encoding.PEM
    certificate_file.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    key_file.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )


@pytest.fixture(scope="module")
def azurite():
    with needs_server(), Azurite() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("REQUESTS_CA_BUNDLE", str(server.certificate))
        yield server


@pytest.fixture
def container():
    return f"c{uuid.uuid4().hex}"


@pytest.fixture
def account(azurite):
    with BlobServiceClient.from_connection_string(azurite.connection_string()) as client:
        yield client


@pytest.fixture
async def store(tmp_path):
    """Opens empty stores. Unless told otherwise, any sign-in fails, and none reaches a real credential."""
    opened = []

    def store(credential="Failing", **settings):
        root = tmp_path / f"store{len(opened)}"
        opened.append(GraphMemory(root, azure_credential=f"{FAKES}:{credential}", **settings))
        return opened[-1]

    yield store
    for memory in opened:
        await memory.close()


def signature(container, permission):
    expiry = datetime.now(UTC) + timedelta(hours=1)
    return generate_container_sas("account", container, KEY, permission=permission, expiry=expiry)


async def round_trip(store, url, **settings):
    original, copy = store(**settings), store(**settings)
    await original.add("The kiln fires on Tuesdays", scope=NOTES)
    await original.backup(url)
    await original.add("The glaze is blue", scope=NOTES)
    place = await original.backup(url)
    assert await copy.restore(url) == 2
    assert texts(await copy.list()) == texts(await original.list())
    return place


def test_only_urls_are_blobs(tmp_path):
    assert blob.is_blob("https://account.blob.core.windows.net/c/b.zip") and blob.is_blob("az://c/b.zip")
    assert not any(map(blob.is_blob, ["backup.zip", "https-backup.zip", tmp_path, None]))


@pytest.mark.parametrize("short", [True, False])
async def test_a_backup_returns_by_connection_string(azurite, store, container, short):
    url = f"{'az:/' if short else azurite.url}/{container}/nightly/備份 1.zip"
    assert await round_trip(store, url, blob_connection_string=azurite.connection_string()) == url


async def test_a_backup_returns_by_sign_in(azurite, store, container, caplog):
    caplog.set_level(logging.DEBUG)
    await round_trip(store, f"{azurite.url}/{container}/b.zip", credential="Lasting")
    assert "eyJ" not in caplog.text  # How every token starts.


async def test_a_backup_returns_by_signature_which_is_never_shown(azurite, account, store, container):
    account.create_container(container)
    url = f"{azurite.url}/{container}/b.zip"
    assert await round_trip(store, f"{url}?{signature(container, 'rcw')}") == url
    with pytest.raises(StorageError, match="access was refused") as caught:
        await store().backup(f"{url}?{signature(container, 'r')}")
    assert "sig=" not in "".join(traceback.format_exception(caught.value))


async def test_a_wrong_key_or_a_failed_sign_in_is_reported_as_that(azurite, store, container):
    url, wrong = f"{azurite.url}/{container}/b.zip", base64.b64encode(b"another key").decode()
    with pytest.raises(StorageError, match="access was refused") as caught:
        await store(blob_connection_string=azurite.connection_string(wrong)).backup(url)
    assert wrong not in "".join(traceback.format_exception(caught.value))
    with pytest.raises(StorageError, match=r"sign-in.*failed") as caught:
        await store().restore(url)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


async def test_another_blob_is_neither_replaced_nor_restored(azurite, account, store, container):
    photo = account.create_container(container).upload_blob("photo", b"not a backup")
    memory = store(blob_connection_string=azurite.connection_string())
    with pytest.raises(InvalidInputError, match="not a graphmem backup"):
        await memory.backup(f"az://{container}/photo")
    with pytest.raises(InvalidInputError, match="not a graphmem backup"):
        await memory.restore(f"az://{container}/photo")
    with pytest.raises(InvalidInputError, match="no backup at"):
        await memory.restore(f"az://{container}/missing")
    assert photo.download_blob().readall() == b"not a backup"


async def test_a_service_that_is_down_is_a_storage_error(store):
    with pytest.raises(StorageError, match="did not get through") as caught:
        await store().restore(f"https://127.0.0.1:{free_port()}/account/c/b.zip?sig=hunter2")
    assert "hunter2" not in str(caught.value)


async def test_a_target_that_cannot_work_names_the_fix(azurite, store):
    plain_http = azurite.url.replace("https", "http")
    for url, settings, error, fix in [
        ("az://c/b.zip", {}, ConfigurationError, "GRAPHMEM_BLOB_CONNECTION_STRING"),
        (
            "az://c/b.zip",
            {"blob_connection_string": "hunter2"},
            ConfigurationError,
            "not a connection string",
        ),
        (f"{azurite.url}/c?sig=hunter2", {}, InvalidInputError, "a container and a blob"),
        (azurite.url.replace("//", "//me:hunter2@") + "/c/b", {}, InvalidInputError, "not a blob's URL"),
        (f"{plain_http}/c/b.zip", {}, ConfigurationError, "over https"),
    ]:
        with pytest.raises(error, match=fix) as caught:
            await store(**settings).backup(url)
        assert "hunter2" not in str(caught.value)


async def test_the_command_line_takes_a_url(azurite, account, store, container):
    account.create_container(container)
    url = f"{azurite.url}/{container}/b.zip?{signature(container, 'rcw')}"
    original, copy = store(), store()
    await original.add("The kiln fires on Tuesdays", scope=NOTES)
    for memory, command in ((original, "backup"), (copy, "restore")):
        done = cli("--root", memory.root, command, url)
        assert done.returncode == 0 and "sig=" not in done.stdout + done.stderr
    assert texts(await copy.list()) == ["The kiln fires on Tuesdays"]


async def test_a_large_backup_goes_in_small_requests_and_loopback_is_not_proxied(
    azurite, account, store, container, monkeypatch
):
    memory = store(blob_connection_string=azurite.connection_string())
    await memory.add_many(
        [" ".join(random.Random(n).choices(string.ascii_letters, k=450_000)) for n in range(5)], scope=NOTES
    )
    with monkeypatch.context() as patch:
        for name in ("https_proxy", "HTTPS_PROXY"):
            patch.setenv(name, f"http://127.0.0.1:{free_port()}")
        for name in ("no_proxy", "NO_PROXY"):
            patch.delenv(name, raising=False)
        await memory.backup(f"az://{container}/b.zip")
    blocks, _ = account.get_blob_client(container, "b.zip").get_block_list()
    assert len(blocks) > 1 and max(block.size for block in blocks) <= 2**20
    assert (
        await store(blob_connection_string=azurite.connection_string()).restore(f"az://{container}/b.zip")
        == 5
    )
