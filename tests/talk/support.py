def talk(*texts, **fields):
    """Messages of the user and the assistant in turn. The user's get the `fields`."""
    return [
        {"role": "assistant", "content": text} if place % 2 else {"role": "user", "content": text, **fields}
        for place, text in enumerate(texts)
    ]


async def statement(memory, user, word):
    [found] = [each for each in await memory.profile(user) if word in each.text]
    return found


async def stored(memory, user):
    """The current texts, oldest first."""
    return [each.text for each in await memory.list(scope=user)][::-1]
