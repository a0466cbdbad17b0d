"""Short-term memory: a conversation's messages and working memory, in the ledger or in Redis."""

from graphmem.sessions.redis_server import probe

__all__ = ["probe"]
