from pathlib import Path

from graphmem.engine.environment import cognee_environment
from graphmem.settings import Settings


def test_the_hosts_settings_for_other_tools_do_not_reach_cognee(tmp_path):
    stray = "OPENAI_API_KEY LLM_API_KEY AZURE_OPENAI_API_KEY DB_HOST CACHE_HOST CACHING LANGFUSE_HOST OTEL_X"
    environment = cognee_environment(Settings(tmp_path), dict.fromkeys(stray.split(), "stray"))
    assert "stray" not in environment.values()


def test_what_python_proxies_models_and_sign_in_need_is_kept(tmp_path):
    needed = "PATH HOME LC_ALL SystemRoot PYTHONPATH https_proxy SSL_CERT_FILE HF_HOME AZURE_CLIENT_ID"
    host = dict.fromkeys(needed.split(), "kept")
    assert host.items() <= cognee_environment(Settings(tmp_path), host).items()


def test_cognees_folders_are_under_the_root_and_nothing_is_written(tmp_path):
    environment = cognee_environment(Settings(tmp_path), {"DATA_ROOT_DIRECTORY": "/elsewhere"})
    folders = [Path(value) for name, value in environment.items() if name.endswith(("_DIRECTORY", "_DIR"))]
    assert len(folders) >= 3
    assert all(folder.parent == tmp_path / "cognee" for folder in folders)
    assert not list(tmp_path.iterdir())


def test_the_database_password_is_not_in_the_environment(tmp_path):
    settings = Settings(tmp_path, database_url="postgresql://me:hunter2@localhost/db")
    assert "hunter2" not in str(cognee_environment(settings, {}))
