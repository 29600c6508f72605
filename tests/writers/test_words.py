"""The words of every language are complete, and hold no decisions."""

import ast
import re
from pathlib import Path

import jinja2
import pytest
from jinja2 import meta, nodes

import reportgen
from reportgen import InputError
from reportgen.evaluation.record import Action
from reportgen.judging.verdict import ACTIONS
from reportgen.stats.catalogue import METRICS
from reportgen.story.terms import meaning, metric_title
from reportgen.writers.environment import BUILT_IN, environment_for
from reportgen.writers.phrasebook import built_in_sources
from reportgen.writers.template_cache import TemplateCache
from reportgen.writers.words import Words
from tests.gallery import LANGUAGES, model
from tests.support import ROOT

ENGLISH = built_in_sources("words")
# What every macro sees.
GIVEN = {"cases", "positives", "negatives", "words"}
TEMPLATES = [path for path in BUILT_IN.rglob("*") if path.suffix in (".txt", ".html", ".md")]


def values_in(body):
    return meta.find_undeclared_variables(environment_for(None, html=False).parse(body)) - GIVEN


def number_filters_in(body):
    """How each value is written, such as ("share", "percent")."""
    forms = "percent|per_hundred|given_percent|decimal|exact|rough|money|span|p_value|date"
    return set(re.findall(rf"(\w+)\|({forms})\b", body))


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_has_every_message_with_the_same_values(language):
    own = built_in_sources(f"words/{language}")
    assert not ENGLISH.keys() - own.keys()
    # A language may add macros for its own grammar.
    called = set(re.findall(r"words\.(\w+)", " ".join(source.body for source in own.values())))
    assert own.keys() - ENGLISH.keys() <= called <= own.keys()
    for key, english in ENGLISH.items():
        assert own[key].parameters == english.parameters, key
        assert number_filters_in(own[key].body) == number_filters_in(english.body), key
        if "{" in english.body + own[key].body:
            assert values_in(english.body) <= values_in(own[key].body) <= set(english.parameters), key


def test_every_message_that_the_code_names_has_words_and_gets_their_values():
    named = 0
    for file in (ROOT / "reportgen").rglob("*.py"):
        for call in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "Message":
                first = call.args[0]
                choices = [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]
                given = {keyword.arg for keyword in call.keywords}
                for key in (choice.value for choice in choices if isinstance(choice, ast.Constant)):
                    assert key in ENGLISH, (file.name, key)
                    assert None in given or set(ENGLISH[key].parameters) <= given, (file.name, key)
                    named += 1
    assert named > 300


def test_every_metric_action_and_verdict_has_words():
    words = Words()
    assert not [name for name in METRICS if words.say(metric_title(name)) == name]
    assert all(words.has(meaning(name).key) for name, metric in METRICS.items() if metric.tables)
    labels = [f"action_{action}" for action in Action.__args__] + [f"verdict_{code}" for code in ACTIONS]
    assert all(words.has(label.replace("-", "_")) for label in labels)


def test_a_words_file_holds_only_macros_and_each_name_once():
    for folder in ["words", *(f"words/{language}" for language in LANGUAGES)]:
        text = "".join(file.read_text("utf-8") for file in (BUILT_IN / folder).glob("*.txt"))
        assert text.count("{% macro") == len(built_in_sources(folder))
        assert not re.sub(r"{% macro .*?{% endmacro %}|{#.*?#}", "", text, flags=re.DOTALL).strip()


def test_templates_compare_no_numbers_and_keep_their_lines_short():
    for path in TEMPLATES:
        text = path.read_text("utf-8")
        assert [line for line in text.splitlines() if len(line) > 120] == [], path
        if re.search(r"{%[^}]*[<>]|{{[^}]*[<>]", text):
            compared = [each.op for each in environment_for(None, html=False).parse(text).find_all(nodes.Operand)]
            assert not {"lt", "lteq", "gt", "gteq"} & set(compared), path.name


def test_a_team_adds_a_language_and_english_fills_its_gaps():
    Path("ours/words/it").mkdir(parents=True)
    Path("ours/words/it/verdict.txt").write_text(
        "{% macro noun_case() %}caso/casi/m{% endmacro %}"
        "{% macro tested_including(sample, share) %}Provato su {{ sample }} ({{ share|decimal }}).{% endmacro %}"
    )
    html = reportgen.evaluate(model(20_000), language="it", templates="ours").content(".html").decode()
    assert '<html lang="it">' in html and "Provato su 20.000 casi (0,30)." in html and "usual starting point" in html


def test_a_regional_language_keeps_the_words_and_changes_the_numbers():
    words = Words("de-CH", currency="CHF")
    assert (words.language, words("column_total")) == ("de-CH", Words("de")("column_total"))
    assert words.formats.decimal(0.5) == "0.50"


@pytest.mark.parametrize(("language", "cause"), [("it", 'Choose from "en", "de", "es", "fr"'), ("xx", "such as en")])
def test_a_language_without_words_is_refused(language, cause):
    with pytest.raises(InputError, match=cause):
        Words(language)


@pytest.mark.parametrize("fault", ["none", "damaged", "not a folder"])
def test_a_run_does_without_a_cache_that_it_cannot_use(fault):
    def rendered(source):
        cache = TemplateCache("a test")
        cache.directory = str(Path("cache", "compiled"))
        return (
            jinja2.Environment(loader=jinja2.DictLoader({"a": source}), bytecode_cache=cache).get_template("a").render()
        )

    if fault == "not a folder":
        Path("cache").write_text("")
    assert rendered("{{ 1 + 1 }}") == "2"
    if fault == "damaged":
        (file,) = Path("cache/compiled").iterdir()
        file.write_bytes(file.read_bytes()[:25])
    assert (rendered("{{ 1 + 1 }}"), rendered("{{ 1 + 2 }}")) == ("2", "3")
