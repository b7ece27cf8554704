"""Reading a feature table and writing marks, beside pandas and the csv module. The data is synthetic."""

import csv
import io
import timeit

import numpy as np
import pandas as pd

from limner.tables import csv_chunks, read_table


def main() -> None:
    random = np.random.default_rng(0)
    names = [f"form_{number}" for number in range(30)]
    values = random.normal(size=(100_000, 30)).tolist()
    features = b"".join(csv_chunks(["drawing", *names], ([f"d{n}", *row] for n, row in enumerate(values))))
    marks = [
        (n, f"d{n // 20}", "task", "rater", "A1", "head", "box", *box, "TR", "female", 114, None)
        for n, box in enumerate((1000 * random.random((24_000, 4))).tolist())
    ]

    def read() -> list[np.ndarray]:
        table = read_table(features, expect=["drawing"])
        return [table.numbers(name) for name in names]

    work = {
        "Read 100,000 × 30 floats: Limner": read,
        "Read 100,000 × 30 floats: pandas": lambda: pd.read_csv(io.BytesIO(features)),
        "Write 24,000 × 15 cells: Limner": lambda: b"".join(csv_chunks(names[:15], marks)),
        "Write 24,000 × 15 cells: csv module": lambda: csv.writer(io.StringIO()).writerows(marks),
    }
    for label, function in work.items():
        print(f"{label:<38}{min(timeit.repeat(function, 'gc.enable()', number=1, repeat=3)):.3f} s")


if __name__ == "__main__":
    main()
