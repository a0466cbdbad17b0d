"""What a model is given: a context, an answer, or the result of Cognee's own search."""
