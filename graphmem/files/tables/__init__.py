"""Readers of tables and JSON records, in which a row or an object is one memory."""
