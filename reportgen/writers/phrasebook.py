"""Finds each message's macro in templates/words/: English at the top, and every other language in a folder.

Compiling all of a language would take longer than the rest of a small run, so each built-in macro is compiled when it
is first said. A team's own files are compiled whole: they may hold any Jinja, and a slip should show at once.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from jinja2.runtime import Macro

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.writers.environment import BUILT_IN, environment_for

ENGLISH = "en"
_MACRO = re.compile(r"{% macro (\w+)\((.*?)\) %}(.*?){% endmacro %}", re.DOTALL)


class Phrase(NamedTuple):
    parameters: tuple[str, ...]
    render: Callable[..., str]


class Source(NamedTuple):
    """A built-in macro."""

    parameters: tuple[str, ...]
    body: str


@cache
def built_in_sources(folder: str) -> dict[str, Source]:
    return {
        name: Source(tuple(re.findall(r"\w+", parameters)), body)
        for file in sorted((BUILT_IN / folder).glob("*.txt"))
        for name, parameters, body in _MACRO.findall(file.read_text("utf-8"))
    }


@cache
def _built_in_macros() -> jinja2.Environment:
    """Each macro's body as a template of its own, named as in words/de/headline."""

    def body(name: str) -> str:
        folder, _, key = name.rpartition("/")
        return built_in_sources(folder)[key].body

    return environment_for(None, html=False).overlay(loader=jinja2.FunctionLoader(body), cache_size=-1)


def folder_of(language: str) -> str:
    return "words" if language == ENGLISH else f"words/{language}"


class Phrasebook:
    """One language's macros. A regional one (de_CH) falls back on its language, and any language on English."""

    def __init__(self, language: str, overrides: Path | None, context: Mapping[str, Any]) -> None:
        self._overrides, self._context = overrides, context
        wanted = [language, language.partition("_")[0]]
        self._folders = [folder_of(each) for each in dict.fromkeys([*wanted, ENGLISH])]
        roots = [BUILT_IN, overrides] if overrides else [BUILT_IN]
        if not any((root / folder_of(each)).is_dir() for root in roots for each in wanted):
            known = [ENGLISH, *sorted(each.name for each in (BUILT_IN / "words").glob("[a-z]*") if each.is_dir())]
            raise InputError(
                f"There are no words for --language {quoted(language)}. Choose from {listed(known)}, "
                f"or put your own into {folder_of(language)}/ of a folder given with --templates."
            )

    def find(self, key: str) -> Phrase | None:
        for folder in self._folders:
            if macro := self._own[folder].get(key):
                return Phrase(tuple(macro.arguments), macro)
            if source := built_in_sources(folder).get(key):
                return Phrase(source.parameters, self._renderer(f"{folder}/{key}", source.body))
        return None

    def _renderer(self, name: str, body: str) -> Callable[..., str]:
        if "{" not in body:
            return lambda **_: body
        return partial(_built_in_macros().get_template(name).render, self._context)

    @cached_property
    def _own(self) -> dict[str, dict[str, Macro]]:
        return {folder: self._own_macros(folder) for folder in self._folders}

    def _own_macros(self, folder: str) -> dict[str, Macro]:
        if self._overrides is None:
            return {}
        environment = environment_for(self._overrides, html=False)
        macros: dict[str, Macro] = {}
        for file in sorted((self._overrides / folder).glob("*.txt")):
            module = environment.get_template(f"{folder}/{file.name}").make_module(dict(self._context))
            found = {name: value for name, value in vars(module).items() if isinstance(value, Macro)}
            for name in found:
                self._check_is_used(name, file)
            macros |= found
        return macros

    def _check_is_used(self, name: str, file: Path) -> None:
        """A misspelt name would otherwise change nothing, in silence."""
        assert self._overrides
        known = built_in_sources(folder_of(ENGLISH))
        if name in known or any(name in built_in_sources(folder) for folder in self._folders):
            return
        templates = [each for each in self._overrides.rglob("*") if each.suffix in (".txt", ".html", ".md")]
        if sum(len(re.findall(rf"\b{name}\b", each.read_text("utf-8", "replace"))) for each in templates) < 2:
            line = file.read_text("utf-8").partition(name)[0].count("\n") + 1
            raise InputError(
                f"A template cannot be used ({file}, line {line}): no message is called {quoted(name)}. "
                + suggestion(name, known)
            )
