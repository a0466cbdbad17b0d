"""Search over what Cognee confirmed. It takes no builder lock and imports no Cognee."""

from graphmem.index.request import Request
from graphmem.index.search import Index

__all__ = ["Index", "Request"]
