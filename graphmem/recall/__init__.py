"""Search over the confirmed graph: no Cognee, no database and no LLM. docs/search.md describes it."""
