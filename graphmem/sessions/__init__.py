"""Short-term memory: a conversation's messages and working memory, in the ledger or in Redis."""
