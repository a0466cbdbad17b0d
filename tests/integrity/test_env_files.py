"""Settings from `.env` files in several folders. Nothing is sent to the endpoints."""

import pytest

from graphmem import ConfigurationError
from graphmem.guards.root import load_settings
from graphmem.settings import DEFAULT_EMBEDDING_MODEL

HOSTED = "GRAPHMEM_LLM=openai GRAPHMEM_LLM_ENDPOINT=https://a.invalid GRAPHMEM_LLM_API_KEY=a"
SERVER = "GRAPHMEM_DATABASE_URL=postgresql://a.invalid/db GRAPHMEM_DATABASE_SCHEMA=team"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Settings as seen from a subfolder, given the project's lines and the subfolder's."""

    def load(project, subfolder):
        (tmp_path / "nb").mkdir(exist_ok=True)
        for path, lines in ((".env", project), ("nb/.env", subfolder)):
            content = lines if isinstance(lines, bytes) else "\n".join(lines.split()).encode()
            (tmp_path / path).write_bytes(content)
        monkeypatch.chdir(tmp_path / "nb")
        return load_settings()

    return load


def test_a_subfolders_file_changes_only_what_it_sets(load, tmp_path):
    project = (
        f"GRAPHMEM_ROOT=memory {SERVER} {HOSTED} GRAPHMEM_REDIS_URL=redis://a.invalid GRAPHMEM_TOOL_WAIT=9"
    )
    alone, layered = load(project, ""), load(project, "GRAPHMEM_TOOL_WAIT=5")
    assert vars(layered) == vars(alone) | {"tool_wait": 5}
    assert (layered.root, layered.database_schema, layered.llm_api_key) == (tmp_path / "memory", "team", "a")


def test_a_file_with_a_root_is_a_project_of_its_own(load, tmp_path):
    settings = load(f"{SERVER} {HOSTED}", "GRAPHMEM_ROOT=own")
    assert (settings.root, settings.database_url, settings.llm) == (tmp_path / "nb/own", "", "none")


def test_a_schema_stays_with_its_database(load):
    assert load(SERVER, "GRAPHMEM_DATABASE_URL=postgresql://b.invalid/db").database_schema == "graphmem"
    settings = load(SERVER, "GRAPHMEM_DATABASE_SCHEMA=trial")
    assert (settings.database_url, settings.database_schema) == ("postgresql://a.invalid/db", "trial")


BORROWED = "GRAPHMEM_LLM=openai OPENAI_BASE_URL=https://a.invalid OPENAI_API_KEY=a"


@pytest.mark.parametrize("project", [HOSTED, BORROWED], ids=["own", "borrowed"])
@pytest.mark.parametrize(
    ("subfolder", "expected"),
    [
        ("GRAPHMEM_LLM_ENDPOINT=https://b.invalid", ("https://b.invalid", "")),
        ("GRAPHMEM_LLM=openai OPENAI_BASE_URL=https://b.invalid", ("https://b.invalid", "")),
        ("GRAPHMEM_LLM=openai GRAPHMEM_LLM_API_KEY=b", ("", "b")),
        ("GRAPHMEM_LLM_MODEL=small OPENAI_API_KEY=b", ("https://a.invalid", "a")),
        ("GRAPHMEM_LLM_MODEL=small OPENAI_BASE_URL=https://b.invalid", ("https://a.invalid", "a")),
    ],
)
def test_a_key_never_goes_to_another_files_endpoint(load, project, subfolder, expected):
    settings = load(f"{project} GRAPHMEM_EMBEDDING_PROVIDER=openai", subfolder)
    assert (settings.llm_endpoint, settings.llm_api_key) == expected
    assert (settings.embedding_endpoint, settings.embedding_api_key) == ("https://a.invalid", "a")


def test_a_key_apart_from_its_endpoint_is_an_error(load):
    with pytest.raises(ConfigurationError, match="beside the key") as caught:
        load(HOSTED, "GRAPHMEM_LLM_API_KEY=hunter2")
    assert "hunter2" not in str(caught.value)


def test_a_model_stays_with_its_provider(load):
    project = "GRAPHMEM_EMBEDDING_PROVIDER=openai GRAPHMEM_EMBEDDING_MODEL=hosted"
    assert load(project, "GRAPHMEM_EMBEDDING_PROVIDER=local").embedder_name == DEFAULT_EMBEDDING_MODEL


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_another_tools_file_is_passed_over_and_ours_is_named(load, encoding):
    assert load("TITLE=仓库".encode(encoding), "GRAPHMEM_TOOL_WAIT=5").tool_wait == 5
    with pytest.raises(ConfigurationError, match=r"\.env.*UTF-8"):
        load("GRAPHMEM_ROOT=仓库".encode(encoding), "GRAPHMEM_TOOL_WAIT=5")


def test_a_root_mangled_by_escapes_is_refused(load):
    with pytest.raises(ConfigurationError, match="single quotes"):
        load(r'GRAPHMEM_ROOT="C:\Users\tom\notes"', "")
