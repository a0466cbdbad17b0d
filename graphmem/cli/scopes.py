"""The options that name scopes. A command declares one parameter for them, and is given what they name."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args

import typer

from graphmem import InvalidInputError, Scope
from graphmem.ledger.scopes import ScopeLike

Names = Annotated[
    list[str] | None, typer.Option("--scope", metavar="NAME", help="A shared scope. Repeatable.")
]
Name = Annotated[str | None, typer.Option("--scope", metavar="NAME", help="A shared scope.")]
Create = Annotated[bool, typer.Option("--create", help="Create the shared scope if it is new.")]
User = Annotated[str | None, typer.Option("--user", metavar="ID", help="A user's private scope.")]
Tenant = Annotated[str | None, typer.Option("--tenant", metavar="NAME", help="The user's tenant.")]
App = Annotated[str | None, typer.Option("--app", metavar="NAME", help="The user's app.")]
Project = Annotated[
    str | None, typer.Option("--project", metavar="DIR", help="The private scope of a coding project.")
]
Exact = Annotated[
    bool, typer.Option("--exact", help="Allow a user id that differs from another only by case.")
]


def with_groups(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a parameter that is `Annotated` with a function, Typer sees that function's parameters."""
    groups: dict[str, Callable[..., Any]] = {}
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
        own = [parameter]
        for group in filter(inspect.isfunction, get_args(parameter.annotation)):
            groups[name] = with_groups(group)
            own = list(inspect.signature(groups[name]).parameters.values())
        flat += (each.replace(kind=each.KEYWORD_ONLY) for each in own)

    @functools.wraps(function)
    def call(**given: Any) -> Any:
        for name, group in groups.items():
            given[name] = group(**{option: given.pop(option) for option in group.__annotations__})
        return function(**given)

    vars(call)["__signature__"] = inspect.Signature(flat)
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call


def _user(
    user: User = None, tenant: Tenant = None, app: App = None, exact: Exact = False, project: Project = None
) -> Scope | None:
    if user is None and (tenant is not None or app is not None):
        raise InvalidInputError("--tenant and --app belong to a user. Add --user ID.")
    if project is not None and user is not None:
        raise InvalidInputError("Give --user or --project, not both.")
    if project is not None:
        return Scope.project(project)
    return None if user is None else Scope.user(user, tenant=tenant, app=app, exact=exact)


UserScope = Annotated[Scope | None, _user]


def _many(scope: Names = None, user: UserScope = None) -> list[ScopeLike] | None:
    return [*(scope or ()), *([user] if user else [])] or None


def _one_or_new(scope: Name = None, create: Create = False, user: UserScope = None) -> ScopeLike | None:
    if scope is not None and user:
        raise InvalidInputError("Give --scope or --user, not both.")
    return Scope(scope) if create and scope is not None else user or scope


def _one(scope: Name = None, user: UserScope = None) -> ScopeLike | None:
    return _one_or_new(scope, False, user)


ManyScopes = Annotated[list[ScopeLike] | None, _many]
OneScope = Annotated[ScopeLike | None, _one]
NewScope = Annotated[ScopeLike | None, _one_or_new]


def _required(scope: OneScope) -> ScopeLike:
    if scope is None:
        raise InvalidInputError("Say where: --scope NAME (with --create if it is new), or --user ID.")
    return scope


def _target(scope: NewScope) -> ScopeLike:
    return _required(scope)


RequiredScope = Annotated[ScopeLike, _required]
TargetScope = Annotated[ScopeLike, _target]
