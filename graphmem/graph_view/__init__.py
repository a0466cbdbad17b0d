"""The graph view: what the index holds, as one HTML page."""
