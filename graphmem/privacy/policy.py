"""What a scope does with each category of sensitive text."""

from __future__ import annotations

from collections.abc import Mapping

from graphmem.errors import InvalidInputError

CATEGORIES: tuple[str, ...] = ("secret", "card", "national_id", "email", "phone", "address")
ACTIONS: tuple[str, ...] = ("keep", "redact", "refuse")
# In a shared scope these are usually an office's or a supplier's, and the point of the memory.
_CONTACT_DETAILS = ("email", "phone", "address")


def policy_for(private: bool, chosen: Mapping[str, str]) -> dict[str, str]:
    """An action for every category: the scope's own choice, else the default for its kind of scope."""
    if not isinstance(chosen, Mapping):
        raise InvalidInputError('A privacy policy maps categories to actions, such as {"email": "keep"}.')
    for category, action in chosen.items():
        if category not in CATEGORIES:
            raise InvalidInputError(
                f"There is no privacy category {category!r}. Use one of {', '.join(CATEGORIES)}."
            )
        if action not in ACTIONS:
            raise InvalidInputError(
                f"The action for {category} must be one of {', '.join(ACTIONS)}, not {action!r}."
            )
    kept = () if private else _CONTACT_DETAILS
    return {name: chosen.get(name, "keep" if name in kept else "redact") for name in CATEGORIES}
