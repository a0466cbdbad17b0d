"""What each system needs in order to start: a Python, an environment and models."""

from __future__ import annotations

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from benchmarks.data import BenchmarkError
from benchmarks.systems.embedder import DIMENSIONS
from graphmem.settings import DEFAULT_EMBEDDING_MODEL

MEM0_VERSION = "2.2.1"

# Only these of the caller's variables pass, so that no setting or key of theirs shapes a run.
_INHERITED = re.compile(
    r"PATH|HOME|USERPROFILE|SYSTEMROOT|LANG|LC_\w+|TMPDIR|TEMP|LD_\w+|XDG_CACHE_HOME|HF_\w+"
    r"|(?i:(HTTPS?|NO)_PROXY)|SSL_CERT_\w+|REQUESTS_CA_BUNDLE"
)
_MODEL_FILES = (
    "onnx/model.onnx",
    "tokenizer.json",
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
)
_SPACY_MODEL = "en_core_web_sm"


@dataclass(frozen=True)
class Setup:
    python: Path
    environment: dict[str, str]


def _graphmem(work: Path, folder: Path) -> Setup:
    # The nearest .env wins, so this one also hides any of the caller's.
    (folder / ".env").write_text("GRAPHMEM_ROOT=store\n")
    # graphmem fetches its multilingual model when it first meets another language, as it does for a user.
    return Setup(Path(sys.executable), _common() | {"HF_HUB_OFFLINE": os.environ.get("HF_HUB_OFFLINE", "0")})


def _cognee(work: Path, folder: Path) -> Setup:
    """Only what runs Cognee with no key, keeps its files in the folder, and sends nothing out."""
    (folder / "empty.env").touch()
    litellm = importlib.util.find_spec("litellm")
    assert litellm and litellm.origin
    environment = {
        "DATA_ROOT_DIRECTORY": str(folder / "store" / "data"),
        "SYSTEM_ROOT_DIRECTORY": str(folder / "store" / "system"),
        "CACHE_ROOT_DIRECTORY": str(folder / "store" / "cache"),
        "COGNEE_LOGS_DIR": str(folder / "logs"),
        "DLT_DATA_DIR": str(folder / "dlt"),
        "COGNEE_LOG_FILE": "false",
        "COGNEE_ENV_FILE": str(folder / "empty.env"),
        "LITELLM_MODE": "PRODUCTION",
        "EMBEDDING_PROVIDER": "fastembed",
        "EMBEDDING_MODEL": DEFAULT_EMBEDDING_MODEL,
        "EMBEDDING_DIMENSIONS": str(DIMENSIONS),
        "COGNEE_SKIP_CONNECTION_TEST": "true",
        "AUTO_FEEDBACK": "false",
        "IMPROVE_AUTO_ENABLED": "false",
        "TELEMETRY_DISABLED": "1",
        "RUNTIME__DLTHUB_TELEMETRY": "false",
        "GLINER_AUTO_INSTALL": "false",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "TIKTOKEN_CACHE_DIR": str(Path(litellm.origin).parent / "litellm_core_utils" / "tokenizers"),
    }
    return Setup(Path(sys.executable), _common() | environment)


def _mem0(work: Path, folder: Path) -> Setup:
    mem0_description(work)
    environment = {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder / "home")}
    return Setup(_python_in(work / "mem0-env"), _vectors(work, folder).environment | environment)


def _vectors(work: Path, folder: Path) -> Setup:
    from huggingface_hub.constants import HF_HUB_CACHE

    environment = {"EMBEDDING_MODEL": DEFAULT_EMBEDDING_MODEL, "FASTEMBED_CACHE_PATH": HF_HUB_CACHE}
    return Setup(Path(sys.executable), _common() | environment)


SETUPS: dict[str, Callable[[Path, Path], Setup]] = {
    "graphmem": _graphmem,
    "service": _graphmem,
    "cognee": _cognee,
    "mem0": _mem0,
    "vectors": _vectors,
}


def _common() -> dict[str, str]:
    """The English model is fetched here, so that the peers run offline and no timing includes a download."""
    for name in _MODEL_FILES:
        try:
            hf_hub_download(DEFAULT_EMBEDDING_MODEL, name, local_files_only=True)
        except LocalEntryNotFoundError:
            hf_hub_download(DEFAULT_EMBEDDING_MODEL, name)
    return {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)} | {
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "ORT_DISABLE_TELEMETRY": "1",
    }


def mem0_description(work: Path) -> str:
    """What Mem0 runs with. The first call installs it in the work folder."""
    home = work / "mem0-env"
    description = home / "description.txt"
    if not description.exists():
        _run(sys.executable, "-m", "venv", "--clear", home)
        python = _python_in(home)
        _run(python, "-m", "pip", "install", f"mem0ai[nlp]=={MEM0_VERSION}", "fastembed")
        _install_spacy_model(python)
        stop_words = _install_stop_words(python, home / "bm25")
        description.write_text(
            f"Mem0 {MEM0_VERSION} ran with `infer=False`, local Qdrant, no score threshold, "
            f"spaCy on ({_SPACY_MODEL}) and BM25 on ({stop_words} stop words)."
        )
    return description.read_text()


def _install_spacy_model(python: Path) -> None:
    if not shutil.which("micromamba"):
        _run(python, "-m", "spacy", "download", _SPACY_MODEL)
        return
    packages = Path(_run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
    with tempfile.TemporaryDirectory() as scratch:
        prefix, package = Path(scratch, "model"), f"spacy-model-{_SPACY_MODEL}"
        _run("micromamba", "create", "-y", "--no-deps", "-p", prefix, "-c", "conda-forge", package)
        for path in prefix.glob(f"{_SPACY_MODEL}*"):
            shutil.copytree(path, packages / path.name)


def _install_stop_words(python: Path, folder: Path) -> str:
    """fastembed's BM25 "model" is only a list of stop words. Returns whose list is in use."""
    folder.mkdir()
    try:
        shutil.copyfile(hf_hub_download("Qdrant/bm25", "english.txt"), folder / "english.txt")
    except (LocalEntryNotFoundError, HfHubHTTPError):
        script = "from spacy.lang.en import STOP_WORDS; print(*sorted(STOP_WORDS), sep='\\n')"
        (folder / "english.txt").write_text(_run(python, "-c", script))
        return "spaCy's"
    return "Qdrant's"


def _python_in(home: Path) -> Path:
    return home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise BenchmarkError(f"Installing Mem0 failed at `{' '.join(map(str, command))}`:\n{done.stderr}")
    return done.stdout
