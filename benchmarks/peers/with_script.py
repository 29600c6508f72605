"""What a team writes for itself: scikit-learn metrics, five charts and a template. with_script.py PREDICTIONS OUTPUT"""

import io
import sys
from pathlib import Path

import jinja2
import matplotlib.pyplot as plt
import pandas as pd
from sklearn import calibration, metrics

data = pd.read_csv(sys.argv[1])
actual, score = data["actual"].to_numpy(), data["score"].to_numpy()
predicted = (score >= 0.5).astype(int)
of_classes = ["accuracy_score", "balanced_accuracy_score", "precision_score", "recall_score", "f1_score"]
of_classes += ["matthews_corrcoef", "cohen_kappa_score"]
of_scores = ["roc_auc_score", "average_precision_score", "brier_score_loss", "log_loss"]
figures = {name: getattr(metrics, name)(actual, predicted) for name in of_classes}
figures |= {name: getattr(metrics, name)(actual, score) for name in of_scores}

charts = []
for draw in [
    lambda ax: metrics.ConfusionMatrixDisplay.from_predictions(actual, predicted, ax=ax, colorbar=False),
    lambda ax: metrics.RocCurveDisplay.from_predictions(actual, score, ax=ax),
    lambda ax: metrics.PrecisionRecallDisplay.from_predictions(actual, score, ax=ax),
    lambda ax: calibration.CalibrationDisplay.from_predictions(actual, score, n_bins=10, ax=ax),
    lambda ax: ax.hist([score[actual == 0], score[actual == 1]], bins=25),
]:
    figure, axes = plt.subplots()
    draw(axes)
    figure.savefig(svg := io.StringIO(), format="svg")
    charts.append(svg.getvalue()[svg.getvalue().index("<svg") :])

page = jinja2.Template(
    "<h1>Evaluation</h1><table>{% for name, value in figures.items() %}<tr><td>{{ name }}</td><td>{{ value }}</td></tr>"
    "{% endfor %}</table>{% for chart in charts %}<div>{{ chart }}</div>{% endfor %}"
).render(figures=figures, charts=charts)
if sys.argv[2].endswith(".pdf"):
    import weasyprint

    weasyprint.HTML(string=page).write_pdf(sys.argv[2])
else:
    Path(sys.argv[2]).write_text(page, encoding="utf-8")
