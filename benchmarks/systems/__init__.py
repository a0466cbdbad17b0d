"""The systems under test. Each runs in a process of its own, and can build and search."""
