"""Memory for coding agents.

agent ─► client ─► resident ─► sessions ─► stores (this root, or a team's server)
           └─► inbox ─┘

`client` runs before every prompt, so it and `agents` import nothing heavy.
"""
