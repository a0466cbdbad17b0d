"""The systems under test. Each runs in a process of its own, and answers the same two jobs."""
