"""The record of scopes, memories and their build state. Everything else can be rebuilt from it.

Functions here take a connection from `Database.read` or `Database.write`, so that callers can
join several into one transaction.
"""
