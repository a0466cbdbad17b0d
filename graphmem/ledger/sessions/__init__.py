"""How sessions are stored: in the ledger's rows, or in Redis under keys that those rows name."""
