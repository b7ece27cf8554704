"""The network of Castro et al. (2014): one hidden layer of logistic units, trained by backpropagation."""

import numpy as np

from limner.learning.splits import deal

MOST_CYCLES, ENOUGH_ERROR = 1500, 0.005
CHECK_PARTS = 8  # an eighth of the 80% that is not held out is the paper's 10%
RATE, MOMENTUM, FIRST_WEIGHTS = 1.0, 0.9, 0.1
Arrays = dict[str, np.ndarray]


def fit_network(
    matrix: np.ndarray, labels: np.ndarray, groups: np.ndarray, classes: int, hidden: int, rng: np.random.Generator
) -> Arrays:
    """Descend the squared error of seven eighths of the rows, and keep the weights that did best on the rest."""
    checks = deal(labels, groups, CHECK_PARTS, rng) == CHECK_PARTS - 1
    centre, scale = matrix[~checks].mean(axis=0), matrix[~checks].std(axis=0)
    scale[np.ptp(matrix[~checks], axis=0) == 0] = np.inf
    scaled, wanted = _scaled(matrix, centre, scale), np.eye(classes, dtype=np.float32)[labels]
    inputs, targets = scaled[~checks], wanted[~checks]
    # With too few units to set any aside, the weights that fit best are kept.
    check_inputs, check_targets = (scaled[checks], wanted[checks]) if checks.any() else (inputs, targets)

    shapes = {"w1": (matrix.shape[1], hidden), "b1": (hidden,), "w2": (hidden, classes), "b2": (classes,)}
    weights = {name: rng.uniform(-FIRST_WEIGHTS, FIRST_WEIGHTS, size).astype("f4") for name, size in shapes.items()}
    steps = {name: np.zeros_like(values) for name, values in weights.items()}
    kept, lowest = weights, np.inf
    for _ in range(MOST_CYCLES):
        middle, outputs = _forward(weights, inputs)
        if (check_error := np.square(_forward(weights, check_inputs)[1] - check_targets).mean()) < lowest:
            kept, lowest = weights, check_error
        errors = outputs - targets
        if np.square(errors).mean() < ENOUGH_ERROR:
            break
        outer = errors * outputs * (1 - outputs) / len(inputs)
        inner = outer @ weights["w2"].T * middle * (1 - middle)
        slopes = {"w1": inputs.T @ inner, "b1": inner.sum(axis=0), "w2": middle.T @ outer, "b2": outer.sum(axis=0)}
        steps = {name: MOMENTUM * steps[name] - RATE * slopes[name] for name in steps}
        weights = {name: weights[name] + steps[name] for name in steps}
    return {"centre": centre, "scale": scale, **kept}


def network_probabilities(arrays: Arrays, matrix: np.ndarray) -> np.ndarray:
    """N × classes: the outputs, scaled to sum to 1."""
    outputs = _forward(arrays, _scaled(matrix, arrays["centre"], arrays["scale"]))[1].astype(float) + 1e-9
    return outputs / outputs.sum(axis=1, keepdims=True)


def _scaled(matrix: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return ((matrix - centre) / scale).astype(np.float32)


def _forward(weights: Arrays, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    middle = _logistic(inputs @ weights["w1"] + weights["b1"])
    return middle, _logistic(middle @ weights["w2"] + weights["b2"])


def _logistic(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * values)
