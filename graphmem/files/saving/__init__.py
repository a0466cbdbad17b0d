"""Writes what an import has read to the ledger, and retires what has left the files."""
