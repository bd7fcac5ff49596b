"""A game's options, which are the arguments of its `__init__`, and the name that they give it."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING, Any

from menace_gym.errors import InputError, one_of, usual_spelling
from menace_gym.inputs import specs

if TYPE_CHECKING:
    from menace_gym.game import Game


def is_built_in(kind: type[Game]) -> bool:
    return kind.__module__.startswith("menace_gym.")


def default_options(kind: type[Game]) -> dict[str, Any]:
    """The default of each of a game's options."""
    _, *parameters = inspect.signature(kind.__init__).parameters.values()
    return {
        p.name: p.default for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }


def takes_any_option(kind: type[Game]) -> bool:
    """Does the class take any keyword, and check it? A user's `**keywords` may be for `super`."""
    return is_built_in(kind) and inspect.getfullargspec(kind.__init__).varkw is not None


def chosen_options(game: Game) -> dict[str, Any]:
    """The value of each of a game's options."""
    arguments, keywords = game.init_arguments
    defaults = default_options(type(game))
    given = dict(zip(defaults, arguments, strict=False)) | keywords
    if takes_any_option(type(game)):
        return defaults | given
    return {key: given.get(key, default) for key, default in defaults.items()}


def build(kind: type[Game], options: dict[str, Any]) -> Game:
    """A new game with some options, as they come from a spec or from keywords."""
    defaults = default_options(kind)
    if options and not defaults:
        raise InputError(f"Unknown option {next(iter(options))!r}: {kind.name} has no options.")
    keywords = {}
    for typed, given in options.items():
        if takes_any_option(kind):
            key = usual_spelling(typed, defaults) or typed
        else:
            key = one_of(f"option of {kind.name}", typed, defaults)
        value = specs.plain(given)
        if isinstance(defaults.get(key), tuple):  # One item is typed just as a number is.
            value = tuple(value) if isinstance(value, list | tuple) else (value,)
        keywords[key] = value
    for key, default in defaults.items():
        if default is inspect.Parameter.empty and key not in keywords:
            raise InputError(f"{kind.name} needs the option {key}: {kind.name},{key}=...")
    try:
        return kind(**keywords)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Cannot build {kind.name}: {type(error).__name__}: {error}") from error


def spelt_options(game: Game) -> dict[str, str]:
    """A game's options as they are typed, less those left at a default of None or False."""
    defaults = default_options(type(game))
    return {
        key: specs.spell(value)
        for key, value in chosen_options(game).items()
        if not (value is defaults.get(key) and (value is None or value is False))
    }


def add_options_to_name(game: Game) -> None:
    """Add a game's options to its name, and the unusual ones to its title, unless it set those."""
    kind, spelt = type(game), spelt_options(game)
    if not spelt or "name" in vars(game) or isinstance(kind.name, property):
        return
    game.name = specs.join(game.name, spelt)
    defaults = default_options(kind)
    unusual = [f"{key}={text}" for key, text in spelt.items() if text != specs.spell(defaults[key])]
    if unusual and game.title is kind.title:
        game.title += f" ({', '.join(unusual)})"
