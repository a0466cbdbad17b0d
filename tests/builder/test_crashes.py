import os
import sys

import pytest

from graphmem import BuildError, GraphMemory, Scope
from graphmem.builder.extractors import CrashMark
from graphmem.extraction import LocalExtractor
from tests.support import texts


class Fatal(LocalExtractor):
    async def extract(self, text, speaker=None):
        if "hemlock" in text:
            os._exit(0)  # The code with which a builder also leaves on purpose.
        if "foxglove" in text:
            sys.exit(1)
        return await super().extract(text, speaker)


async def test_a_memory_on_which_the_extractor_ends_the_builder_fails_by_name(tmp_path):
    notes = Scope("notes")
    async with GraphMemory(tmp_path, extractor=f"{__name__}:Fatal") as memory:
        saved = [
            await memory.add(f"The bed has {plant}.", scope=notes)
            for plant in ("thyme", "hemlock", "foxglove", "sage")
        ]
        with pytest.raises(BuildError, match="ended the builder's process") as raised:
            await memory.build()
        assert [failure.id for failure in raised.value.failures] == [saved[1].id, saved[2].id]
        found = await memory.search("bed", on_pending="raise")
        assert sorted(texts(found)) == ["The bed has sage.", "The bed has thyme."]
    assert not list(tmp_path.glob("extracting-*"))


def test_one_death_blames_no_text_and_a_success_clears_it(tmp_path):
    mark = CrashMark(tmp_path, "uid", "text")
    with mark.during():  # What a kill at this moment would leave.
        assert not mark.is_fatal()
        with mark.during():
            assert mark.is_fatal()
            assert not CrashMark(tmp_path, "uid", "another text").is_fatal()
    assert not mark.is_fatal()
