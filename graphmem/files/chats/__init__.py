"""Readers of chat histories, in which a message is one memory."""
