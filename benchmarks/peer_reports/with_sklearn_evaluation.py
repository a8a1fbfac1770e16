import sys

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn_evaluation.report import evaluate_model

frame = pd.read_csv(sys.argv[1])
scores = frame["y_score"].to_numpy()
report = evaluate_model(
    DummyClassifier(),
    frame["y_true"].to_numpy(),
    (scores >= 0.5).astype(int),
    y_score=np.column_stack([1 - scores, scores]),
)
report.save("report.html")
