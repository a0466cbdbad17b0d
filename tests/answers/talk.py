"""Conversations as the context provider saves them."""

REQUESTS = [
    f"{asking} {topic}?"
    for asking in ("Can you explain", "What is the history of", "Where can one read about")
    for topic in ("tides", "chess openings", "sourdough", "jazz", "volcanoes", "tariffs", "origami", "comets")
]
PADDING = " There are several things to weigh here, and it helps to take them one at a time." * 6


def exchange(said, reply="Noted.", **fields):
    return {"text": f"User: {said}\nAssistant: {reply}", "thread": "chat", "kind": "episodic", **fields}


def amid_requests(*said):
    """These messages in order, with one-off requests between them and long replies throughout."""
    step = len(REQUESTS) // len(said)
    messages = [text for n, own in enumerate(said) for text in (own, *REQUESTS[n * step : (n + 1) * step])]
    return [exchange(text, "Sure." + PADDING) for text in messages]
