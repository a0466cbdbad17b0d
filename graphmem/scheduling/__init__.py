"""When to build: the backlog, background builds, workers, and the clean-up after a deletion."""
