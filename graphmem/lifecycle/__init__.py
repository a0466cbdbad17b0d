"""Resetting, erasing, purging and renaming. `guards/reset.py` decides which of them a caller may do."""
