"""What was given as the predictions -> one or more inputs, and a distinct name for each model in them."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.errors import InputError, quoted
from reportgen.reading import limits
from reportgen.reading.arrays import Arrays
from reportgen.reading.formats.files import STANDARD_INPUT, stem_of
from reportgen.reading.formats.frames import is_table
from reportgen.reading.formats.opening import is_path
from reportgen.reading.spelling import cell_text
from reportgen.support.text import clipped, visible

LONGEST_NAME = 200


class Input(NamedTuple):
    # None for the only input, unless the user named it.
    name: str | None
    data: Any

    @property
    def in_messages(self) -> str:
        return "the data" if self.name is None else f"the data of {quoted(self.name)}"


def inputs_of(data: Any) -> list[Input]:
    if isinstance(data, Arrays):
        return _arrays_by_model(data)
    if isinstance(data, list | tuple) and all(map(_is_an_input, data)):
        if not data:
            raise InputError("The list of predictions is empty. Pass a path or a table.")
        return [Input(None, data[0])] if len(data) == 1 else list(map(Input, distinct(_names_of(list(data))), data))
    if isinstance(data, Mapping) and data and all(map(_is_an_input, data.values())):
        return list(map(Input, distinct([cell_text(name) for name in data]), data.values()))
    return [Input(None, data)]


def _is_an_input(value: Any) -> bool:
    """A dict of plain values is one row, and no table."""
    if isinstance(value, Mapping):
        return all(hasattr(column, "__len__") and not isinstance(column, str) for column in value.values())
    return is_path(value) or is_table(value)


def _arrays_by_model(arrays: Arrays) -> list[Input]:
    by_model = {field: given for field in ("y_score", "y_pred") if isinstance(given := getattr(arrays, field), Mapping)}
    if not by_model:
        return [Input(None, arrays)]
    names = list(dict.fromkeys(name for given in by_model.values() for name in given))
    if not names or any(getattr(arrays, field) is not None for field in {"y_score", "y_pred"} - by_model.keys()):
        raise InputError("For several models, y_score and y_pred are dicts with an entry for each model, or left out.")
    each = [arrays._replace(**{field: given.get(name) for field, given in by_model.items()}) for name in names]
    return list(map(Input, distinct(list(map(cell_text, names))), each))


def _names_of(inputs: list[Any]) -> list[str]:
    """A file's stem; for files of one name, their folders'."""
    paths = [Path(each).expanduser() if is_path(each) else None for each in inputs]
    if sum(str(path) == STANDARD_INPUT for path in paths) > 1:
        raise InputError("Standard input can be read only once. Name the other files.")
    stems = [stem_of(path) if path else f"model {number}" for number, path in enumerate(paths, 1)]
    folders = [path.absolute().parent.name if path else "" for path in paths]
    uses, pairs = Counter(stems), Counter(zip(folders, stems, strict=True))
    return [
        f"{folder} {stem}" if uses[stem] > 1 and pairs[folder, stem] == 1 else stem
        for folder, stem in zip(folders, stems, strict=True)
    ]


def distinct(names: list[str]) -> list[str]:
    limits.check_models(len(names))
    taken: dict[str, None] = {}
    for given in names:
        name = base = clipped(visible(given.strip()), LONGEST_NAME) or "model"
        number = 1
        while name in taken:
            number += 1
            name = f"{base} ({number})"
        taken[name] = None
    return list(taken)
