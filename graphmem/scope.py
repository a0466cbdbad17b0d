"""A `Scope` is the only source of Cognee's write key and read key."""

from __future__ import annotations

import hashlib
import json
import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graphmem.errors import InvalidInputError

MAX_NAME = 200
_PROJECTS = "graphmem-project"  # The app that every project is a user of.
_PLAIN = re.compile(r"[a-z0-9_]+")
# A name that has the shape of a derived key gets a derived key too, so the two kinds never meet.
_DERIVED = re.compile(r".*__[0-9a-f]{32}")


@dataclass(frozen=True, eq=False)
class Scope:
    """Where memories live. `Scope(name)` is shared; `Scope.user(id)` is private to one user."""

    name: str
    private: bool = field(default=False, kw_only=True)
    tenant: str | None = field(default=None, kw_only=True)
    app: str | None = field(default=None, kw_only=True)
    exact: bool = field(default=False, kw_only=True)
    node_set: str = field(init=False)
    """The key that Cognee is both written and read under."""

    def __post_init__(self) -> None:
        name = _printable(self.name, "A user id" if self.private else "A scope name")
        object.__setattr__(self, "name", name if self.private else " ".join(name.split()))
        for part in ("tenant", "app"):
            if getattr(self, part) is not None:
                if not self.private:
                    raise InvalidInputError(f"Only a user has a {part}: use Scope.user(id, {part}=...).")
                object.__setattr__(self, part, _printable(getattr(self, part), f"The {part}"))
        object.__setattr__(self, "node_set", self._key(self.name if self.private else _fold(self.name)))

    @classmethod
    def user(
        cls, id: str, *, tenant: str | None = None, app: str | None = None, exact: bool = False
    ) -> Scope:
        """One user's private scope. `exact=True` allows an id that differs from another only by case."""
        return cls(id, private=True, tenant=tenant, app=app, exact=exact)

    @classmethod
    def project(cls, folder: str | os.PathLike[str] = ".") -> Scope:
        """The private scope of a folder's git repository, with its worktrees, or else of the folder."""
        path = os.path.normcase(_repository(Path(folder).expanduser().resolve()))
        name = "".join(c if c.isprintable() else "?" for c in path).strip()
        if name != path or len(name) > MAX_NAME:
            name = f"{name[-150:]}#{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}"
        return cls.user(name, app=_PROJECTS, exact=True)

    @property
    def is_project(self) -> bool:
        return self.app == _PROJECTS

    @classmethod
    def of_key(cls, key: str) -> Scope:
        """Stands in for an erased scope, of which only the key is left, to drop its dataset."""
        scope = cls(key)
        object.__setattr__(scope, "node_set", key)
        return scope

    @property
    def caseless_key(self) -> str:
        """Equal for scopes whose names differ only by letter case."""
        return self._key(_fold(self.name))

    def write_arguments(self) -> dict[str, Any]:
        """What `cognee.add` is given."""
        return {"dataset_name": self.node_set, "node_set": [self.node_set]}

    def read_arguments(self) -> dict[str, Any]:
        """What `cognee.search` is given, beside `node_type=NodeSet`."""
        return {"datasets": [self.node_set], "node_name": [self.node_set]}

    def to_json(self) -> dict[str, Any]:
        """The keyword arguments that make this scope again."""
        return {"name": self.name, "private": self.private, "tenant": self.tenant, "app": self.app}

    def _key(self, name: str) -> str:
        if not self.private and _PLAIN.fullmatch(name) and not _DERIVED.fullmatch(name):
            return name
        identity = json.dumps([self.private, self.app, self.tenant, name])
        # A user's key says nothing of the user, since it ends up in Cognee's tables and the audit log.
        hint = "user" if self.private else "_".join(re.findall(r"[a-z0-9]+", name))[:24] or "scope"
        return f"{hint}__{hashlib.sha256(identity.encode()).hexdigest()[:32]}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scope) and self.node_set == other.node_set

    def __hash__(self) -> int:
        return hash(self.node_set)

    def __str__(self) -> str:
        if not self.private:
            return self.name
        if self.is_project:
            return f"project:{self.name}"
        return "user:" + "/".join(part for part in (self.app, self.tenant, self.name) if part)

    def __repr__(self) -> str:
        if not self.private:
            return f"Scope({self.name!r})"
        parts = "".join(f", {k}={v!r}" for k, v in (("tenant", self.tenant), ("app", self.app)) if v)
        return f"Scope.user({self.name!r}{parts})"


def _repository(folder: Path) -> Path:
    """Read from git's files, since git itself may be missing, and is slow to start for a hook."""
    for place in (folder, *folder.parents):
        if (git := place / ".git").is_file():  # A worktree's or a submodule's.
            git = place / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
            if (common := git / "commondir").is_file():
                git /= os.fsdecode(common.read_bytes()).strip()
            git = git.resolve()
            return git.parent if git.name == ".git" else git
        # A home folder's own repository holds its settings, and not every project under it.
        if git.is_dir() and place != Path("~").expanduser().resolve():
            return place
    return folder


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())


def _printable(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise InvalidInputError(f"{what} must be text, not {type(value).__name__}.")
    name = unicodedata.normalize("NFC", value.strip())
    if len(name) > MAX_NAME:
        raise InvalidInputError(f"{what} can have at most {MAX_NAME} characters; this has {len(name)}.")
    for character in name:
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp"):
            raise InvalidInputError(f"{what} must be printable: remove the character U+{ord(character):04X}.")
    if all(unicodedata.category(character) in ("Cf", "Zs") for character in name):
        raise InvalidInputError(f"{what} is empty. Give it at least one visible character.")
    return name
