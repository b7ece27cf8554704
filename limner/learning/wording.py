"""A run's summary in plain sentences, for pages and the command alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from limner.blocks import BLOCKS
from limner.learning.settings import PREFERENCE

Summary = Mapping[str, Any]


def with_interval(value: float, interval: Sequence[float]) -> str:
    return f"{value:.1%} (95% interval {interval[0]:.1%} to {interval[1]:.1%})"


def headline(summary: Summary) -> str:
    if summary["settings"]["kind"] == PREFERENCE:
        return f"{summary['accuracy']:.0%} of {summary['items']:,} held-out items right, chance {summary['chance']:.0%}"
    baseline = f"baseline {summary['majority_baseline']:.0%}"
    return f"{summary['accuracy']:.0%} of {summary['drawings']:,} held-out drawings right, {baseline}"


def beats_chance(summary: Summary) -> bool:
    return bool(summary.get("balanced_accuracy_interval", summary["accuracy_interval"])[0] > summary["chance"])


def verdict(summary: Summary) -> str:
    if not beats_chance(summary):
        return "The model is not clearly better than guessing."
    if summary["accuracy_interval"][0] <= summary.get("majority_baseline", 0):
        return "The model is better than chance, but not clearly right more often than always naming the largest class."
    return "The model is clearly better than guessing."


def scanner_text(summary: Summary) -> str:
    if not (scanner := summary["scanner"]):
        return "Resolution and paper tone are unknown, or the same for every drawing, so they were not checked."
    score = with_interval(scanner["balanced_accuracy"], scanner["balanced_accuracy_interval"])
    found = f"Resolution and paper tone alone give a balanced accuracy of {score}."
    if scanner_tells(summary):
        return f"{found} That is above chance: the classes were scanned differently, and a model can learn the scanner."
    return f"{found} That is not clearly above chance."


def scanner_tells(summary: Summary) -> bool:
    return bool(summary["scanner"] and summary["scanner"]["balanced_accuracy_interval"][0] > summary["chance"])


def method_text(summary: Summary) -> str:
    settings, inputs, splits = summary["settings"], summary["inputs"], summary["splits"]
    blocks = ", ".join(BLOCKS[name].label.lower() if name in BLOCKS else name for name in settings["blocks"])
    if settings["model"] == "best":
        model = "A blend of linear and Gaussian-kernel ridge classifiers, tuned within the training folds,"
    else:
        shape = f"{2 * inputs}-5-2" if settings["kind"] == PREFERENCE else f"{inputs}-12-{len(summary['classes'])}"
        model = f"A {shape} backpropagation network (at most 1,500 cycles, stopping at a mean squared error of 0.005)"
    if settings["kind"] == PREFERENCE:
        tested = f"{splits}-fold cross-validation of {summary['items']:,} items, with each pair shown in both orders"
        whole = "Items that share a drawing, a duplicate or a unit of the nesting"
    else:
        design = f"{splits} 70/10/20 splits" if settings["model"] == "paper" else f"{splits}-fold cross-validation"
        tested = f"{design} of {summary['drawings']:,} drawings"
        whole = "Near-duplicates" + " and drawings from one unit of the nesting" * summary["nested"]
    return (
        f"{model} was trained on {inputs:,} features ({blocks}) and tested by {tested} (seed {settings['seed']}). "
        f"{whole} stayed on one side of every split, and intervals allow for the {summary['groups']:,} groups that "
        "this made. Inputs were scaled on training data only."
    )
