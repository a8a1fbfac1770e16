import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

frame = pd.read_csv(sys.argv[1])
definition = DataDefinition(classification=[BinaryClassification(target="y_true", prediction_probas="y_score")])
data = Dataset.from_pandas(frame[["y_true", "y_score"]], data_definition=definition)
Report([ClassificationPreset()]).run(data).save_html("report.html")
