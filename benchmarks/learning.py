"""`best` beside the paper's network, held out, on the real paintings and scans of `LIMNER_SAMPLES`.

Give a folder to keep the feature tables in, and they are measured only once.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from limner.blocks import BLOCKS
from limner.extraction import extract_features
from limner.feature_table import FeatureTable
from limner.learning.notebook import classify
from limner.tables import read_table

TASKS = (
    ("paintings", "painter", []),
    *(("scans", target, ["child", "school"]) for target in ("sex", "grade", "prompt")),
)


def features(folder: Path, block: str, store: Path) -> FeatureTable:
    path = store / f"{folder.name}-{block}.csv"
    if not path.exists():
        extract_features(folder, blocks=[block]).write_csv(path)
    return FeatureTable.read(path)


def main(samples: Path, store: Path) -> None:
    runs = [("paper", "complexity"), ("best", "complexity")]
    runs += [] if BLOCKS["embedding"].unavailable() else [("best", "embedding")]
    print(f"{'target':8} {'model':6} {'block':11} accuracy (95%)      balanced majority CPU s")
    for name, target, groups in TASKS:
        metadata = read_table(samples / name / "metadata.csv")
        row_of = {Path(file).stem: row for row, file in enumerate(metadata.column("file"))}
        cells = {header: metadata.column(header) for header in (target, *groups)}
        for model, block in runs:
            table = features(samples / name, block, store)
            table.text.update({key: [known[row_of[each]] for each in table.drawings] for key, known in cells.items()})
            start = time.process_time()
            result = classify(table, target=target, blocks=[block], model=model, groups=groups)
            seconds, (value, low, high) = time.process_time() - start, result.accuracy
            print(
                f"{target:8} {model:6} {block:11} {value:.1%} ({low:.1%}-{high:.1%}) "
                f"{result.balanced_accuracy.value:8.1%} {result.summary()['majority_baseline']:8.1%} {seconds:5.1f}",
                flush=True,
            )


if __name__ == "__main__":
    if not os.environ.get("LIMNER_SAMPLES"):
        sys.exit("Skipped: LIMNER_SAMPLES does not point to the folder of real drawings.")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(os.environ["LIMNER_SAMPLES"]), Path(sys.argv[1] if sys.argv[1:] else scratch))
