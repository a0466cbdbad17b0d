"""Runs in the engine's process: shows what the Cognee internals in `patches.py` do when left alone."""

import importlib
import os
import sys
from unittest import mock

from graphmem.engine import patches


async def texts_that_cognify_would_embed(engine, scope, chunks):
    texts = []

    async def embed_text(batch):
        texts.extend(batch)
        return [chunks[0].vector.tolist()] * len(batch)

    cognify = importlib.import_module("cognee.api.v1.cognify.cognify")
    with (
        mock.patch.object(cognify, "add_data_points", patches.originals["add_data_points"]),
        mock.patch.object(engine._embedding, "embed_text", embed_text),
        mock.patch.object(engine._embedding, "get_batch_size", lambda: 100, create=True),
    ):
        await engine.fill(scope, chunks)
    return texts


async def queues_left_by_a_build(engine, scope, chunks):
    """How many of Cognee's run queues outlive a build: left alone, and cleared."""
    from cognee.modules.pipelines.queues.pipeline_run_info_queues import pipeline_run_info_queues as queues

    with mock.patch.object(patches, "forget_runs"):
        await engine.build(scope, chunks)
    left = len(queues)
    patches.forget_runs()
    return left, len(queues)


async def litellm_is_loaded(engine):
    return "litellm.main" in sys.modules


async def use_litellm(engine):
    from cognee.infrastructure.llm.retry_config import should_retry_llm_exception
    from litellm.exceptions import NotFoundError

    return should_retry_llm_exception(NotFoundError("gone", "model", "openai"))


async def scratch_contents(engine, scope):
    """What the next batch would find: nodes, vector collections, and the catalogue's rows by table."""
    import sqlalchemy as sa

    from graphmem.engine import catalogue, embedded

    async with (
        engine._using(scope, embedded.scratch(engine._embedding)) as stores,
        engine._catalogue.engine.connect() as connection,
    ):
        await stores.graph.initialize()
        rows = {
            table.name: len((await connection.execute(sa.select(table))).all()) for table in catalogue._TABLES
        }
        collections = await (await stores.vector.get_connection()).table_names()
        return (await stores.graph.get_graph_data())[0], list(collections), rows


async def build_under_another_key(engine, scope, chunks):
    with mock.patch.object(
        type(scope), "write_arguments", lambda _: {"dataset_name": "a", "node_set": ["a"]}
    ):
        await engine.build(scope, chunks)


async def die_while_dropping(engine, scope):
    """After the first of the dataset's files is deleted."""
    unlink = os.unlink

    def unlink_and_die(*arguments, **options):
        unlink(*arguments, **options)
        os._exit(1)

    with mock.patch.object(os, "unlink", unlink_and_die):
        await engine.drop(scope)
