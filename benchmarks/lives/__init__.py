"""What an agent is told after months of talk. The lives and the filler are model-written and model-labelled.

Choose rules and weights on `tuning`. `held-out` is for a last check, and is best left unread.
"""
