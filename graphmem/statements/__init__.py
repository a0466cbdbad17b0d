"""What a user's own words say about them that lasts. No store, no Cognee, and no LLM but in `distilling`."""
