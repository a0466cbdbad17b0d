"""Backups in Azure Blob Storage. A URL may hold a signature, so it is shown without its query."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import parse_qs, unquote, urlsplit

from graphmem.azure_sign_in import SignIn, is_loopback
from graphmem.backup.archive import read_archive, write_archive
from graphmem.errors import ConfigurationError, InvalidInputError, ModelError, StorageError, require_extra
from graphmem.ledger.store import Store
from graphmem.settings import Settings

if TYPE_CHECKING:
    from azure.storage.blob import BlobClient, BlobServiceClient

_MARK = {"graphmem": "backup"}
_AUDIENCE = "https://storage.azure.com/.default"
_AZURE_HOST = re.compile(
    r".+\.blob\.(core\.windows\.net|core\.usgovcloudapi\.net|core\.chinacloudapi\.cn|storage\.azure\.net)"
)
_BOUNDS: dict[str, Any] = {
    "retry_total": 2,
    "initial_backoff": 1,
    "increment_base": 2,
    "random_jitter_range": 1,
    "connection_timeout": 10,
    "read_timeout": 60,
    # A request's whole body must be sent within the connection's timeout.
    "max_single_put_size": 2**20,
    "max_block_size": 2**20,
}
_UNPROXIED = {"http": "", "https": ""}
_FORMS = "Give https://ACCOUNT.blob.core.windows.net/CONTAINER/NAME, or az://CONTAINER/NAME."


def is_blob(target: object) -> bool:
    return isinstance(target, str) and target.lower().startswith(("https://", "http://", "az://"))


def backup(store: Store, url: str) -> str:
    """Upload the archive, whole or not at all, replacing only an earlier backup. Returns where it is."""
    with _opened(store, url, "write") as (service, blob, file):
        from azure.core import MatchConditions
        from azure.core.exceptions import ResourceExistsError, ResourceNotFoundError

        try:
            earlier = blob.get_blob_properties()
        except ResourceNotFoundError:
            earlier = None
        if earlier and not _MARK.items() <= earlier.metadata.items():
            raise InvalidInputError(
                f"{_shown(url)} exists and is not a graphmem backup. Choose another name."
            )
        write_archive(store, file)
        replacing: dict[str, Any] = {"overwrite": bool(earlier)}
        if earlier:
            replacing |= {"etag": earlier.etag, "match_condition": MatchConditions.IfNotModified}

        def upload() -> None:
            file.seek(0)
            blob.upload_blob(file, metadata=_MARK, validate_content=True, **replacing)

        try:
            upload()
        except ResourceNotFoundError:
            with suppress(ResourceExistsError):
                service.create_container(blob.container_name)
            upload()
    return _shown(url)


def restore(store: Store, url: str) -> int:
    """Add what the store lacks. Returns how many memories that was."""
    with _opened(store, url, "read") as (_, blob, file):
        from azure.core.exceptions import ResourceNotFoundError

        try:
            blob.download_blob().readinto(file)
        except ResourceNotFoundError:
            raise InvalidInputError(f"There is no backup at {_shown(url)}. Check the name.") from None
        file.seek(0)
        return read_archive(store, file)


@contextmanager
def _opened(store: Store, url: str, verb: str) -> Iterator[tuple[BlobServiceClient, BlobClient, IO[bytes]]]:
    """The account, the blob and a nameless file to work in. Azure's messages can quote a signature."""
    service, container, name = _locate(store.settings, url)
    from azure.core.exceptions import AzureError

    try:
        folder = None if store.database.read_only else store.settings.root
        with service, tempfile.TemporaryFile(dir=folder) as file:
            yield service, service.get_blob_client(container, name), file
    except ModelError as error:
        raise StorageError(f"Cannot {verb} {_shown(url)}. {error}") from None
    except AzureError as error:
        raise StorageError(f"Cannot {verb} {_shown(url)}: {_cause(error)}") from None
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise StorageError(f"Cannot {verb} {_shown(url)}: {cause}. Check the root's disk.") from None


def _locate(settings: Settings, url: str) -> tuple[BlobServiceClient, str, str]:
    """The account's client, the container and the blob's name."""
    accounts = require_extra("azure.storage.blob", "azure-blob").BlobServiceClient
    try:
        address = urlsplit(url)
        sound = "@" not in address.netloc and address.port != 0 and not address.fragment
    except ValueError:
        sound = False
    if not sound:
        raise InvalidInputError(f"That is not a blob's URL. {_FORMS}")
    plain = f"{address.scheme}://{address.netloc}{address.path}"
    if "sig" in parse_qs(address.query) and address.scheme != "az":
        account = _account_url(plain)
        service = accounts(f"{account}?{address.query}", **_options(account))
    else:
        service = _from_connection_string(accounts, settings.blob_connection_string)
        account = "az://" if address.scheme == "az" else service and _shown(service.url).rstrip("/") + "/"
        if address.scheme == "az" and service is None:
            raise ConfigurationError(f"az:// needs GRAPHMEM_BLOB_CONNECTION_STRING. {_FORMS}")
        if service is None or not plain.startswith(account):
            account = _account_url(plain)
            service = accounts(account, _credential(settings, account), **_options(account))
    container, _, name = plain.removeprefix(account).partition("/")
    if not container or not name or name.endswith("/"):
        raise InvalidInputError(f"{_shown(url)} does not name both a container and a blob. {_FORMS}")
    return service, container, unquote(name)


def _options(url: str) -> dict[str, Any]:
    return _BOUNDS | ({"proxies": _UNPROXIED} if is_loopback(url) else {})


def _account_url(url: str) -> str:
    """An emulator has the account's name in the path; Azure has it in the host."""
    address = urlsplit(url)
    if is_loopback(url):
        return "/".join(url.split("/")[:4]) + "/"
    if address.scheme != "https" or not address.hostname:
        raise InvalidInputError(f"A backup travels only over https. {_FORMS}")
    return f"https://{address.netloc}/"


def _from_connection_string(accounts: Any, connection_string: str) -> Any:
    if not connection_string:
        return None
    try:
        with accounts.from_connection_string(connection_string) as found:
            return accounts.from_connection_string(connection_string, **_options(found.url))
    except ValueError:
        raise ConfigurationError(
            "GRAPHMEM_BLOB_CONNECTION_STRING is not a connection string. Copy it from the account's keys."
        ) from None


def _credential(settings: Settings, account: str) -> SignIn:
    address = urlsplit(account)
    host = address.hostname or ""
    if address.scheme != "https" or not (is_loopback(account) or _AZURE_HOST.fullmatch(host)):
        raise ConfigurationError(
            f"An Azure sign-in is sent only to Azure Blob Storage, over https, and {account} is not that. "
            "Check the URL, or set GRAPHMEM_BLOB_CONNECTION_STRING to this account's."
        )
    return SignIn(settings, _AUDIENCE)


def _cause(error: Exception) -> str:
    status = getattr(error, "status_code", None)
    code = getattr(error, "error_code", None)
    if status in (401, 403) or code == "InvalidAuthenticationInfo":
        return (
            f"access was refused (HTTP {status}). Check the key or the signature, or give the signed-in "
            "identity the role Storage Blob Data Contributor."
        )
    if status:
        reason = getattr(code, "value", code) or "no"
        return f"the service said {reason} (HTTP {status}). Check the names, and try again."
    return f"the request did not get through ({type(error).__name__}). Check the URL and the network."


def _shown(url: str) -> str:
    return url.partition("?")[0]
