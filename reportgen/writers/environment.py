"""Loads the templates, a team's own before the built-in ones, and reports a slip in those by file and line."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import jinja2
from jinja2.runtime import Context
from markupsafe import Markup

from reportgen.errors import InputError, ReportgenError, suggestion
from reportgen.story.messages import Interval, Message, Passage, Quantity
from reportgen.support.text import visible
from reportgen.writers import formats, nouns
from reportgen.writers.template_cache import TemplateCache

_PACKAGE = Path(__file__).parent.parent
# Installed, the folder is inside the package. In a clone it lies beside it.
BUILT_IN = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"

_NUMBER_FILTERS = (
    "percent", "per_hundred", "given_percent", "decimal", "times", "exact", "rough", "p_value", "beside", "count",
    "money", "rough_money", "price", "show", "date",
)  # fmt: skip
_WORD_FILTERS = ("say", "span", "quote", "agree", "listing", "names", "period")


def _in_the_readers_language(method: str) -> Callable[..., Any]:
    """A filter that calls a method of the page's `Words`, so that compiled templates serve every language."""
    find = attrgetter(method)
    return jinja2.pass_context(lambda context, *given, **named: find(context["words"])(*given, **named))


@jinja2.pass_context
def _printed(context: Context, value: Any) -> Any:
    if isinstance(value, Message | Quantity | Interval | Passage):
        return context["words"].say(value)
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _built_in(html: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(BUILT_IN),
        autoescape=html,
        finalize=_printed if html else None,
        undefined=jinja2.StrictUndefined,
        optimized=False,
        auto_reload=False,
        # The code of a template depends on the settings and filters in this file.
        bytecode_cache=TemplateCache(f"{html} {Path(__file__).read_text('utf-8')}"),
    )
    environment.filters |= {name: _in_the_readers_language(f"formats.{name}") for name in _NUMBER_FILTERS}
    environment.filters |= {name: _in_the_readers_language(name) for name in _WORD_FILTERS}
    environment.filters |= {"like": formats.like, "name": formats.name, "capital": formats.capital}
    environment.filters |= {"uncapital": formats.uncapital, "english_form": nouns.english_form}
    return environment


def environment_for(overrides: Path | None, *, html: bool) -> jinja2.Environment:
    """An override can build on the original, which is also loadable as `default/NAME`."""
    base = _built_in(html)
    if overrides is None:
        return base
    assert base.loader
    if not overrides.is_dir():
        raise InputError(f"--templates needs a folder, and there is none at {overrides}.")
    own, known = jinja2.FileSystemLoader(overrides), base.loader.list_templates()
    if not any(name in known or name.startswith("words/") for name in own.list_templates()):
        example = next(iter(own.list_templates()), "report.html")
        raise InputError(
            f"No file in {overrides} is named like a template, so none would be used. {suggestion(example, known)}"
        )
    loader = jinja2.ChoiceLoader([own, base.loader, jinja2.PrefixLoader({"default": base.loader})])
    return base.overlay(loader=loader, cache_size=100, bytecode_cache=None)


@contextmanager
def template_errors(overrides: Path | None) -> Iterator[None]:
    """A slip in a team's own template is bad input; one in ours is a bug, and shows as one."""
    try:
        yield
    except ReportgenError:
        raise
    except Exception as error:
        if overrides is None or not (place := _place_of(error, overrides)):
            raise
        cause = error.message if isinstance(error, jinja2.TemplateError) else f"{type(error).__name__}: {error}"
        if isinstance(error, jinja2.TemplateNotFound):
            cause = f"there is no template {error.name}"
        raise InputError(f"A template cannot be used ({place}): {str(cause).rstrip('.')}. Correct it.") from None


def _place_of(error: Exception, overrides: Path) -> str | None:
    """The innermost frame of the traceback that is in one of the team's templates."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = Path(frame.f_code.co_filename)
        if file.suffix != ".py" and file.resolve().is_relative_to(overrides.resolve()):
            # Jinja turns the compiled code's lines into the template's own, but not for a macro that Python calls.
            compiled = frame.f_globals.get("__jinja_template__")
            return f"{file}, line {compiled.get_corresponding_lineno(line) if compiled else line}"
    if isinstance(error, UnicodeError):
        return f"a file in {overrides} is not UTF-8"
    # Such as a built-in template that calls a replaced macro with values that it does not take.
    return str(overrides) if isinstance(error, jinja2.TemplateError | TypeError) else None
