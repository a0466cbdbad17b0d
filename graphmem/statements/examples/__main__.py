"""Embeds the examples with the two built-in models."""

from graphmem.models.local import load_local_embedder
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL
from graphmem.statements import examples

for old in examples.FOLDER.glob("*.npy"):
    old.unlink()
for model in (DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL):
    path = examples.FOLDER / examples.file_name(model)
    examples.save(examples.embed(model, load_local_embedder(model)), path)
    path.chmod(0o644)
