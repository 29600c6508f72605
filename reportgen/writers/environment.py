"""Loads the templates, and gives them the evaluation under short names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import jinja2
from jinja2.runtime import Macro
from markupsafe import Markup

from reportgen.errors import InputError, suggestion
from reportgen.evaluation.record import Evaluation
from reportgen.support.text import visible
from reportgen.writers import formats
from reportgen.writers.formats import Formats, noun

# Between the texts of a macro that gives several. Users' text cannot hold it.
SEPARATOR = "\ue000"
WORD_FILES = ("terms", "verdict", "findings", "figures")
_FILTERS = "percent per_hundred given_percent decimal times exact rough p_value like beside name quote capital"
_REPORT_FILTERS = ("count", "money", "rough_money", "price", "span", "show")


def _report_filter(method: str) -> Any:
    return jinja2.pass_context(lambda context, *arguments: getattr(context["formats"], method)(*arguments))


@jinja2.pass_context
def _agree(context: Any, number: Any, one: str, many: str) -> str:
    return one if context["formats"].count(number) == "1" else many


def _harmless(value: Any) -> Any:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _built_in(html: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("reportgen.templates", "."),
        autoescape=html,
        finalize=_harmless if html else None,
        undefined=jinja2.StrictUndefined,
        optimized=False,
        auto_reload=False,
    )
    environment.filters |= {name: getattr(formats, name) for name in _FILTERS.split()}
    environment.filters |= {name: _report_filter(name) for name in _REPORT_FILTERS} | {"agree": _agree}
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
    if not set(own.list_templates()) & set(known):
        example = next(iter(own.list_templates()), "report.html")
        raise InputError(
            f"No file in {overrides} is named like a template, so none would be used. {suggestion(example, known)}"
        )
    loader = jinja2.ChoiceLoader([own, base.loader, jinja2.PrefixLoader({"default": base.loader})])
    return base.overlay(loader=loader, cache_size=100)


@contextmanager
def template_errors(overrides: Path | None) -> Iterator[None]:
    """A slip in a team's own template is bad input; one in ours is a bug, and shows as one."""
    try:
        yield
    except (jinja2.TemplateError, TypeError, UnicodeError) as error:
        if overrides is None:
            raise
        place = f"{error.name}, line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else overrides
        raise InputError(f"A template cannot be used ({place}): {error}. Correct it.") from None


class Words:
    """The sentences in `templates/words/`, as plain text. Each format escapes them in its own way."""

    def __init__(self, evaluation: Evaluation, overrides: Path | None) -> None:
        self.environment = environment_for(overrides, html=False)
        self.context: dict[str, Any] = _context(evaluation) | {"words": self}
        self._overrides = overrides
        self._found: dict[str, Any] = {}

    @cached_property
    def _unread(self) -> list[str]:
        # An override comes before its original, so it need hold only the sentences that it changes.
        folders = ["", "default/"] if self._overrides else [""]
        return [f"{folder}words/{file}.txt" for file in WORD_FILES for folder in folders]

    def __getattr__(self, name: str) -> Any:
        while name not in self._found and self._unread:
            module = self.environment.get_template(self._unread.pop(0)).make_module(self.context)
            self._found = {key: _plain(value) for key, value in vars(module).items()} | self._found
        if name not in self._found:
            raise AttributeError(name)
        return self._found[name]


def _plain(value: Any) -> Any:
    """Called from Python, a macro gives a plain string. Called from an HTML template, it would be trusted as markup."""
    if isinstance(value, Macro):
        return lambda *arguments: re.sub(r"[ \n]+", " ", value(*arguments)).strip(" ")
    return value


def _context(evaluation: Evaluation) -> dict[str, Any]:
    settings, results = evaluation.settings, evaluation.results
    metrics, binary = results.test.metrics, results.binary
    forms = Formats(visible(settings.currency or ""), metrics["cases"].number < metrics["rows"].number * 0.5)
    case = noun(settings.case_noun or "case/cases", forms)
    others = f"other {case.one}/other {case.many}" if settings.positive_noun else "negative case/negative cases"
    decision = binary.decision if binary else None
    spotlight = binary.spotlight if binary and evaluation.verdict.shows == "spotlight" else None
    return {
        "evaluation": evaluation,
        "settings": settings,
        "reading": evaluation.reading,
        "verdict": evaluation.verdict,
        "results": results,
        "m": metrics,
        "binary": binary,
        "multi": results.multiclass,
        "decision": decision,
        "money": decision.money if decision else None,
        "priced": bool(decision and decision.money and decision.money.kind != "ratio"),
        "shown": spotlight.metrics if spotlight else decision.outlook if decision else metrics,
        "shown_threshold": spotlight.threshold if spotlight else decision.threshold if decision else None,
        "raised": {finding.code: finding for finding in reversed(evaluation.findings)},
        "weighted": "weight" in evaluation.reading.columns,
        "then": SEPARATOR,
        "formats": forms,
        "cases": case,
        "positives": noun(settings.positive_noun or "positive case/positive cases", forms),
        "negatives": noun(settings.negative_noun or others, forms),
    }
