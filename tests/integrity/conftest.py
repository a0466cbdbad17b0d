import zipfile

import pytest

from graphmem import GraphMemory
from tests.released.make_store import HERE


@pytest.fixture
async def fresh(new_store):
    """A store of the test's own, on each back end. While nothing is built, it starts no builder."""
    async with GraphMemory(**new_store, allow_reset=True) as memory:
        yield memory


@pytest.fixture
async def local(tmp_path):
    """The same, for a test to which the back end makes no difference."""
    async with GraphMemory(tmp_path / "local", allow_reset=True) as memory:
        yield memory


@pytest.fixture
def released(tmp_path):
    """A folder with a built `store` of the first release, and its `backup.zip`."""
    with zipfile.ZipFile(HERE / "format-1.zip") as fixture:
        fixture.extractall(tmp_path / "released")
    return tmp_path / "released"
