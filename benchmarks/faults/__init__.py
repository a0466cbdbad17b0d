"""The fault run: writers, readers and workers share a store while they and its servers are killed.

Every process keeps a journal of what it asked and what it was told. `verdict` compares the journals with
what the store holds at the end. The run needs a POSIX system, `redis-server`, and for that back end
PostgreSQL with pgvector, on PATH or in GRAPHMEM_TEST_BIN.
"""
