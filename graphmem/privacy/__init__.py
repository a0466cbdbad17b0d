"""The privacy screen, which text, keys and metadata pass before anything is stored."""

from graphmem.privacy.policy import ACTIONS, CATEGORIES, policy_for
from graphmem.privacy.screening import Screened, fixed_key, screen, screen_data, screen_key

__all__ = [
    "ACTIONS",
    "CATEGORIES",
    "Screened",
    "fixed_key",
    "policy_for",
    "screen",
    "screen_data",
    "screen_key",
]
