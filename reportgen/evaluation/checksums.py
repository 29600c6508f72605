"""The files of an archived version, and whether they are still as they were stored."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

PAGE, PDF, EVALUATION = ARCHIVED = ("report.html", "report.pdf", "evaluation.json")
CHECKSUMS = "SHA256SUMS"
MOST_BYTES = 100_000_000


class Checked(NamedTuple):
    # The very bytes that were checked, by file name, so that nothing can change between the check and their use.
    contents: dict[str, bytes]
    # A sentence for each file that is missing or differs from its checksum.
    problems: list[str]


def listing_of(contents: Mapping[str, bytes]) -> bytes:
    """In the form that `sha256sum --check` reads."""
    return "".join(f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in contents.items()).encode()


def looks_archived(folder: Path) -> bool:
    """Also where a file has been lost, but not for a folder that just has checksums or a report of its own."""
    present = [name for name in (*ARCHIVED, CHECKSUMS) if (folder / name).is_file()]
    return EVALUATION in present or (CHECKSUMS in present and len(present) > 2)


def version_holding(file: Path) -> Path | None:
    """The archived version of which this is one of the files."""
    file = file.resolve()
    is_stored = file.name in ARCHIVED and (file.parent / CHECKSUMS).exists() and looks_archived(file.parent)
    return file.parent if is_stored else None


def checked(folder: Path) -> Checked:
    contents, problems = {}, []
    for name in (CHECKSUMS, *ARCHIVED):
        file = folder / name
        try:
            if not file.is_file():
                problems.append(f"{name} is missing.")
            elif file.stat().st_size > MOST_BYTES:
                problems.append(f"{name} has changed.")
            else:
                contents[name] = file.read_bytes()
        except OSError as error:
            problems.append(f"{name} cannot be read ({error.strerror}).")
    if CHECKSUMS in contents:
        recorded = contents.pop(CHECKSUMS).splitlines()
        problems += [
            f"{name} has changed."
            for name, content in contents.items()
            if listing_of({name: content}).rstrip() not in recorded
        ]
    return Checked(contents, problems)
