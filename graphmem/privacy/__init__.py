"""The privacy screen, which text, keys and metadata pass before anything is stored."""

from graphmem.privacy.policy import ACTIONS, CATEGORIES, policy_for
from graphmem.privacy.screening import fixed_key, in_order, screen, screen_data, screen_key

__all__ = [
    "ACTIONS",
    "CATEGORIES",
    "fixed_key",
    "in_order",
    "policy_for",
    "screen",
    "screen_data",
    "screen_key",
]
