"""`graphmem serve`: REST, MCP and a page for the person remembered, each a thin layer over the facade."""
