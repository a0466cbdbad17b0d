"""The builder's environment. Cognee reads its whole configuration from there as it is imported."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from graphmem.settings import Settings

# An allow-list: Cognee, litellm and dlt between them read hundreds of variables.
_KEPT = re.compile(
    r"""
    PATH | HOME | USER | LOGNAME | TZ | TMP | TEMP | TMPDIR | LANG | LANGUAGE | LC_\w+ | XDG_\w+
    | PYTHON\w* | VIRTUAL_ENV | CONDA_PREFIX | __PYVENV_LAUNCHER__ | COVERAGE_\w+
    | SYSTEMROOT | SYSTEMDRIVE | WINDIR | COMSPEC | PATHEXT | USERNAME | USERPROFILE | HOMEDRIVE | HOMEPATH
    | APPDATA | LOCALAPPDATA | PROGRAMDATA | PROGRAMFILES | PROCESSOR_\w+ | NUMBER_OF_PROCESSORS
    | (HTTP|HTTPS|ALL|NO)_PROXY | SSL_CERT_(FILE|DIR) | (REQUESTS|CURL)_CA_BUNDLE
    | HF_\w+ | HUGGINGFACE_HUB_CACHE | SENTENCE_TRANSFORMERS_HOME | TRANSFORMERS_OFFLINE
    | LD_\w+ | DYLD_\w+ | OPENBLAS\w* | OMP\w* | MKL_\w+ | MALLOC_\w+
    | AZURE_(?!OPENAI_|API_|AD_TOKEN|AI_)\w+ | IDENTITY_\w+ | MSI_\w+ | IMDS_ENDPOINT
    | PG(HOST|HOSTADDR|PORT|USER|PASSWORD|PASSFILE|DATABASE|SERVICE|SERVICEFILE|SSL\w+|CONNECT_TIMEOUT)
    """,
    re.VERBOSE | re.IGNORECASE,
)

_FIXED = {
    # Nothing leaves the machine, and nothing is installed or downloaded.
    "TELEMETRY_DISABLED": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "GLINER_AUTO_INSTALL": "false",
    "COGNEE_SKIP_CONNECTION_TEST": "true",
    # No .env file overrides these values.
    "COGNEE_ENV_FILE": str(Path(__file__).with_name("no-settings.txt")),
    "LITELLM_MODE": "PRODUCTION",
    # Queries and memory text are copied to no log, history or session.
    "LOG_LEVEL": "CRITICAL",
    "COGNEE_LOG_FILE": "false",
    "COGNEE_LOG_SEARCH_HISTORY": "false",
    "CACHING": "false",
    "AUTO_FEEDBACK": "false",
    "IMPROVE_AUTO_ENABLED": "false",
    # Otherwise each dataset gets worker processes of its own.
    "GRAPH_DATABASE_SUBPROCESS_ENABLED": "false",
    "VECTOR_DB_SUBPROCESS_ENABLED": "false",
    # The ledger does this bookkeeping: it queues the work and knows which memory stated what.
    "DATASET_QUEUE_ENABLED": "false",
    "ENABLE_AUTO_MIGRATIONS": "false",
    "COGNEE_PROVENANCE_MODE": "disabled",
}

_BUILDER = {
    # Cognee is handed one dataset's adapters at a time, so it has no other to keep apart.
    "ENABLE_BACKEND_ACCESS_CONTROL": "false",
    # These only keep Cognee from setting up its own embedder and graph store, and from loading litellm.
    "EMBEDDING_PROVIDER": "graphmem",
    "EMBEDDING_MODEL": "graphmem",
    "EMBEDDING_DIMENSIONS": "1",
    "GRAPH_DATABASE_PROVIDER": "turso",
    # For PostgreSQL. No connection gets old enough for a firewall to drop.
    "POOL_ARGS": '{"pool_size": 2, "max_overflow": 20, "pool_recycle": 60}',
}


def cognee_folder(settings: Settings) -> Path:
    """The one folder that Cognee may write in."""
    return settings.root / "cognee"


def cognee_environment(settings: Settings, base: Mapping[str, str]) -> dict[str, str]:
    """The whole environment of a builder: what it needs of the host's `base`, and Cognee's settings."""
    return plain_environment(cognee_folder(settings), base) | _BUILDER


def plain_environment(folder: Path, base: Mapping[str, str]) -> dict[str, str]:
    """Keeps Cognee offline and inside the folder, with its own default stores."""
    return {
        **{name: value for name, value in base.items() if _KEPT.fullmatch(name)},
        **_FIXED,
        "DATA_ROOT_DIRECTORY": str(folder / "data"),
        "SYSTEM_ROOT_DIRECTORY": str(folder / "system"),
        "CACHE_ROOT_DIRECTORY": str(folder / "cache"),
        "COGNEE_LOGS_DIR": str(folder / "logs"),
        "DLT_DATA_DIR": str(folder / "dlt"),
    }
