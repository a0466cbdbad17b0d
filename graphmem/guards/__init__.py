"""The five guards. Each makes one way of losing a memory impossible.

1. `root`: the store does not follow the working folder.
2. `key`: a memory is read under the key that it was written under.
3. `gate`: nothing is read until Cognee's build of it is confirmed.
4. `reset`: memories go only on purpose, and a reset can be undone.
5. `identity`: code says whose memory a model uses, and the model cannot.
"""
