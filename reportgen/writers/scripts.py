"""The scripts of a page on screen, with what they need to know of the reader's language."""

from markupsafe import Markup

from reportgen.writers.environment import environment_for
from reportgen.writers.figures import script_data
from reportgen.writers.words import Words

# In templates/scripts/. Each may use what those before it define.
SCRIPTS = ("page", "numbers", "tables", "charts", "curve", "what-if", "explorer")
_MESSAGES = ("search", "rows_shown", "chart_keys")


def scripts_of(words: Words) -> Markup:
    formats, environment = words.formats, environment_for(words.overrides, html=False)
    assert environment.loader
    language = {
        "decimalMark": formats.decimal_mark,
        "groupMark": formats.group_mark,
        "currency": formats.currency,
        "currencyAffixes": formats.currency_affixes,
        "percent": formats.with_percent_sign("{}"),
        "words": {key: words(f"screen_{key}") for key in _MESSAGES},
    }
    # They hold no Jinja, so they are read and not compiled.
    sources = [environment.loader.get_source(environment, f"scripts/{name}.js")[0] for name in SCRIPTS]
    return Markup(f'<script type="module">const language = {script_data(language)};\n{"".join(sources)}</script>')
