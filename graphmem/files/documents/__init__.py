"""Readers of documents. Each format gives blocks, which `blocks.py` makes into memories."""
