"""SHA-256 of what a report rests on."""

import hashlib
from pathlib import Path


def sha256_of(path: Path) -> str:
    """Of a file; of a folder, the hash of a sorted list of its files' hashes and names."""
    if path.is_dir():
        files = sorted((file.relative_to(path).as_posix(), file) for file in path.rglob("*") if file.is_file())
        listing = "".join(f"{sha256_of(file)}  {name}\n" for name, file in files)
        return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
