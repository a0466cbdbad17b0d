"""Fits the small models in `graphmem/statements/`. See README.md here."""
