"""Reads the histories that chat programs export. What was said is kept, and nothing else."""
