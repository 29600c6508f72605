"""Turn a file of predictions into a model-evaluation report."""

from typing import TYPE_CHECKING, Any

from reportgen.errors import InputError, MachineError, ReportgenError

if TYPE_CHECKING:
    from reportgen.api import Report, evaluate, load

__version__ = "3.0.0"
__all__ = ["InputError", "MachineError", "Report", "ReportgenError", "evaluate", "load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `reportgen --help` loads nothing heavy.
    if name in __all__:
        from reportgen import api

        return getattr(api, name)
    raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
