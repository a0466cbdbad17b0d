"""Long-term memory for AI agents: a guarded knowledge graph built on Cognee."""
