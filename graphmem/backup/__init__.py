"""Backups of a whole store, to a file or to Azure Blob Storage."""
