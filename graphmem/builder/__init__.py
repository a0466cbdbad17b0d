"""The builder: a child process that alone runs Cognee, and the client that talks to it.

Cognee's configuration is global to a process, its import is slow, and it reads `.env` files over the
environment. In a child, none of that reaches the host, and two stores never mix.
"""
