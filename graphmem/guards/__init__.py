"""The five guards. Each makes one way of losing a memory impossible.

1. `root`: the store does not follow the working folder.
2. `key`: a memory is read under the key that it was written under.
3. `gate`: a search sees only what is built, but for the latest small saves in an agent's turn.
4. `reset`: memories go only on purpose, and a reset can be undone.
5. `identity`: code says whose memory a model uses, and the model cannot.
"""
