"""Talk coming in, and changes to one statement of it."""
