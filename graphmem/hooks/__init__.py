"""Memory for coding agents.

agent ─► client ─► inbox ─► resident ─► sessions ─► briefing (this store) or team_server

`client` runs before every prompt, so it and `agents` import nothing heavy.
"""
