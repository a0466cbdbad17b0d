import importlib.util
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from huggingface_hub import constants
from threadpoolctl import threadpool_info
from tokenizers import Tokenizer

from graphmem import ModelError
from graphmem.models import hub, local
from graphmem.models.local import is_cached, load_local_embedder
from graphmem.models.unigram import UnigramTokenizer
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL
from tests.recall.languages import ENGLISH, LATIN_SCRIPT, OTHER_SCRIPTS
from tests.servers import MissingServer
from tests.support import cli, needs_server

# Components 0, 100, 200 and 383 as sentence-transformers 5.7 gives them. Existing stores hold its vectors.
EXPECTED = {
    "Python 风格偏好：使用类型注解。": [0.02716, -0.02434, -0.12813, 0.07919],
    "Der Schlüssel liegt im Lager.": [-0.02508, -0.01964, -0.06758, -0.0065],
    "مُحَمَّد يعمل <s>ＡＢ</s> 🙂𠀀": [-0.04348, -0.0255, -0.03558, 0.05604],
    "": [0.05572, -0.01434, -0.07729, 0.01821],
}


@pytest.fixture(scope="module")
def embedder():
    return load_local_embedder(MULTILINGUAL_MODEL)


def run_offline(program, **variables):
    environment = os.environ | {"HF_HUB_OFFLINE": "1"} | variables
    imports = f"import sys; from graphmem.models.local import *; model = {MULTILINGUAL_MODEL!r}\n"
    command = [sys.executable, "-c", imports + program]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_the_vectors_are_those_of_sentence_transformers(embedder):
    vectors = embedder.embed(list(EXPECTED))
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors[:, [0, 100, 200, 383]], list(EXPECTED.values()), atol=2e-5)


def test_texts_are_split_as_the_whole_tokenizer_splits_them(embedder):
    path = hub.cached(MULTILINGUAL_MODEL, ["tokenizer.json"]) / "tokenizer.json"
    whole, lean = Tokenizer.from_file(str(path)), UnigramTokenizer(path)
    for text in [*EXPECTED, *ENGLISH, *OTHER_SCRIPTS, *LATIN_SCRIPT, " a<mask>\n\tb▁c\u200d "]:
        assert lean.encode(text) == whole.encode(text, add_special_tokens=False).ids, text


def test_the_end_of_a_long_text_counts(embedder):
    start = "周一的例会讨论了仓库盘点、运输安排和下个季度的预算。" * 9
    cat, train, query = embedder.embed([start + "我家的猫生病了。", start + "火车晚点了。", "宠物看兽医"])
    assert cat @ query > train @ query + 0.01


def test_threads_and_batches_change_no_vector_and_leave_blas_as_it_was(embedder):
    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda text: embedder.embed([text]), LATIN_SCRIPT)))
    assert threadpool_info() == before
    np.testing.assert_allclose(embedder.embed(LATIN_SCRIPT), alone, atol=1e-5)


def test_a_cached_model_loads_with_no_network_and_no_torch(embedder):
    done = run_offline(
        "print(is_cached(model), load_local_embedder(model).embed(['hola']).shape, 'torch' in sys.modules)"
    )
    assert done.stdout.strip() == "True (1, 384) False", done.stderr


def test_a_model_that_cannot_be_had_gives_the_cause(tmp_path):
    done = run_offline("print(is_cached(model)); load_local_embedder(model)", HF_HUB_CACHE=str(tmp_path))
    assert done.stdout.strip() == "False"
    last = done.stderr.splitlines()[-1]
    assert "ModelError" in last and "could not be downloaded" in last and "offline" in last.lower()


def test_another_revision_in_the_cache_is_not_used_and_the_error_names_the_pinned_one(tmp_path):
    other = tmp_path / ("models--" + DEFAULT_EMBEDDING_MODEL.replace("/", "--")) / "snapshots" / ("0" * 40)
    shutil.copytree(hub.fetch(DEFAULT_EMBEDDING_MODEL, ["onnx/model.onnx", "tokenizer.json"]), other)
    code = f"model = {DEFAULT_EMBEDDING_MODEL!r}; print(is_cached(model)); load_local_embedder(model)"
    done = run_offline(code, HF_HUB_CACHE=str(tmp_path))
    assert done.stdout.strip() == "False"
    last = done.stderr.splitlines()[-1]
    assert "ModelError" in last and hub.REVISIONS[DEFAULT_EMBEDDING_MODEL] in last


def test_a_partial_download_is_not_cached_and_a_damaged_one_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    snapshots = tmp_path / ("models--" + MULTILINGUAL_MODEL.replace("/", "--")) / "snapshots"
    folder = snapshots / hub.REVISIONS[MULTILINGUAL_MODEL]
    folder.mkdir(parents=True)
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        assert not is_cached(MULTILINGUAL_MODEL)
        (folder / name).write_text("{")
    with pytest.raises(ModelError, match="damaged"):
        local._load(MULTILINGUAL_MODEL)


def test_another_sentence_transformers_model_runs_through_the_extra():
    with needs_server():
        if not importlib.util.find_spec("sentence_transformers"):
            raise MissingServer("the 'multilingual' extra is not installed")
    model, texts = "sentence-transformers/all-MiniLM-L6-v2", ["The key is in the blue drawer."]
    expected = load_local_embedder(DEFAULT_EMBEDDING_MODEL).embed(texts)
    np.testing.assert_allclose(load_local_embedder(model).embed(texts), expected, atol=1e-4)


def test_the_demos_advice_for_no_network_works(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    folder = hub.fetch(DEFAULT_EMBEDDING_MODEL, ["onnx/model.onnx", "tokenizer.json"])
    advice = str(hub.unavailable(DEFAULT_EMBEDDING_MODEL, OSError()))
    assert "HF_ENDPOINT" in advice and "GRAPHMEM_EMBEDDING_MODEL" in advice
    done = cli("demo", env=offline | {"GRAPHMEM_EMBEDDING_MODEL": str(folder)})
    assert done.returncode == 0, done.stderr
