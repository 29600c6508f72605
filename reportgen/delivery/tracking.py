"""An evaluation in an MLflow run."""

from collections.abc import Callable, Mapping

from reportgen.errors import InputError, MachineError
from reportgen.evaluation.record import Evaluation

# No name holds a class or a segment, so the runs of any two models can be set side by side.
_PLAIN = """rows positives prevalence threshold share_flagged precision recall f1 accuracy balanced_accuracy macro_f1
    average_precision brier log_loss share_answered answered_accuracy psi expected/precision expected/recall
    expected/cost""".split()  # noqa: SIM905
_WITH_RANGE = ("auc", "expected/gain", "auc_difference", "gain_difference", "accuracy_difference")
LOGGED = [*_PLAIN, *(name + end for name in _WITH_RANGE for end in ("", "_low", "_high"))]
FOLDER = "evaluation"


def log_to_mlflow(evaluation: Evaluation, metrics: Mapping[str, float | None], content: Callable[[str], bytes]) -> None:
    try:
        import mlflow
    except ImportError:
        raise MachineError("MLflow is not installed. Run: pip install mlflow") from None
    if mlflow.active_run() is None:
        raise InputError("No MLflow run is active. Call this within `with mlflow.start_run():`.")
    files = {"report.html": content(".html"), "evaluation.json": content(".json")}
    mlflow.log_metrics({name: value for name in LOGGED if (value := metrics.get(name)) is not None})
    mlflow.set_tags({"reportgen.action": evaluation.verdict.action, "reportgen.passed": str(evaluation.passed).lower()})
    for name, written in files.items():
        mlflow.log_text(written.decode(), f"{FOLDER}/{name}")
