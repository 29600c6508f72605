"""Keeps the built-in templates compiled between runs, in the user's cache folder: a fifth of a small run."""

import contextlib
import hashlib
import pickle
import sys
from pathlib import Path

import jinja2
import platformdirs
from jinja2.bccache import Bucket


class TemplateCache(jinja2.FileSystemBytecodeCache):
    """Jinja's own cache, which a run does without where the folder cannot be used."""

    def __init__(self, compiled_by: str) -> None:
        """Jinja notices a changed template. Whatever else shapes the code belongs in `compiled_by`."""
        digest = hashlib.sha256(f"{sys.version_info[:2]} {jinja2.__version__} {compiled_by}".encode()).hexdigest()[:16]
        super().__init__(str(platformdirs.user_cache_path("reportgen") / digest))

    def load_bytecode(self, bucket: Bucket) -> None:
        try:
            super().load_bytecode(bucket)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            bucket.reset()

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            Path(self.directory).mkdir(mode=0o700, parents=True, exist_ok=True)
            super().dump_bytecode(bucket)
