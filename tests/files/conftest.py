import itertools

import pytest

from graphmem.guards.root import load_settings, open_store


@pytest.fixture
def make_store(tmp_path):
    """Makes empty stores. They need no builder: importing and exporting touch only the ledger."""
    stores, numbers = [], itertools.count()

    def make():
        stores.append(open_store(load_settings(tmp_path / f"store-{next(numbers)}")))
        return stores[-1]

    yield make
    for store in stores:
        store.close()


@pytest.fixture
def store(make_store):
    return make_store()


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write
