"""`limner classify`: how well a column of a table can be predicted from features, with no server."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from limner.errors import InputError
from project.commands.cluster import FILE
from project.progress import progress_bar

if TYPE_CHECKING:
    from limner.feature_table import FeatureTable
    from limner.learning import Classification


def _names(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


@click.command()
@click.argument("features", type=FILE)
@click.option("--labels", type=FILE, help="A table with a column of file names.  [default: FEATURES itself]")
@click.option("--target", required=True, metavar="COLUMN", help="The column of that table to predict.")
@click.option(
    "--blocks",
    metavar="LIST",
    callback=_names,
    help="Such as colour,form.  [default: all pixel blocks; complexity for paper]",
)
@click.option(
    "--model",
    type=click.Choice(["best", "paper"]),
    default="best",
    show_default=True,
    help="“paper” is the network of Castro et al.",
)
@click.option("--metrics", type=int, help="A subset of the complexity block: 246, 41, 60 or 20.  [default: 246]")
@click.option(
    "--groups",
    metavar="LIST",
    callback=_names,
    help="Columns whose units must not straddle a split, lowest first, such as child,school; or none.  "
    "[default: those named like a child, a class or a school]",
)
@click.option("--classes", metavar="LIST", callback=_names, help="The classes to keep.  [default: all]")
@click.option("--seed", type=int, help="The same seed gives the same result.  [default: 0]")
@click.option(
    "-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to."
)
def command(
    features: Path, labels: Path | None, target: str, groups: list[str] | None, output: Path, **options: Any
) -> None:
    """Train a classifier, and score it on held-out drawings.

    Writes summary.json, predictions.csv, new_predictions.csv (drawings with no label), left_out.csv and model.npz.
    """
    from limner.feature_table import FeatureTable
    from limner.learning import wording
    from limner.learning.notebook import classify

    named = [] if groups is None or [name.lower() for name in groups] == ["none"] else groups
    table = FeatureTable.read(features)
    if labels:
        table, (target, *named) = _labelled(table, labels, [target, *named])
    options["blocks"] = options["blocks"] and [name.lower() for name in options["blocks"]]
    with progress_bar() as show:
        result = classify(table, target=target, groups=None if groups is None else named, progress=show, **options)
    summary = result.summary()
    _write(result, table, target, output)
    click.echo(f"Held-out accuracy: {wording.with_interval(summary['accuracy'], summary['accuracy_interval'])}.")
    balanced = wording.with_interval(summary["balanced_accuracy"], summary["balanced_accuracy_interval"])
    click.echo(f"Balanced accuracy: {balanced}. Majority baseline: {summary['majority_baseline']:.1%}.")
    click.echo(f"{wording.verdict(summary)}\n{wording.scanner_text(summary)}")
    if result.level:
        click.echo(f"Drawings that share a “{result.level}” were kept on one side of every split (see --groups).")
    for reason, count in summary["left_out"].items():
        click.echo(f"Left out: {count:,} ({reason}).")


def _labelled(table: FeatureTable, labels: Path, wanted: list[str]) -> tuple[FeatureTable, list[str]]:
    """The features with the labels' columns beside them, and the names that the wanted columns have there."""
    from drawings.metadata import Question, read_metadata
    from drawings.names import match
    from limner.ages import BOUNDARIES, age_group
    from limner.tables import fold

    try:
        metadata = read_metadata(labels)
    except Question as question:
        cause = str(question).removesuffix(question.question).strip()
        raise InputError(f"{cause} Make that plain in {labels.name}, or remove the column.") from None
    for warning in metadata.warnings:
        click.echo(warning, err=True)
    matches = match(metadata.rows, dict(enumerate(table.drawings)), {})
    for row, candidates in matches.ambiguous:
        names = ", ".join(table.drawings[index] for index in candidates)
        raise InputError(
            f"Line {row.line} of {labels.name} is about “{row.file}”, which is not clearly one of: {names}."
        )
    if not matches.matched:
        raise InputError(f"No file name in {labels.name} matches the features’ “drawing” column.")
    columns: dict[str, list[str]] = {}
    for index, row in matches.matched.items():
        values = {**row.values, **row.values["variables"]}
        if age := values.get("age"):
            values |= {"age": age.months // 12, "age_group": age_group(age, BOUNDARIES)}
        for key, value in values.items():
            if key != "variables":
                text = "" if value is None else str(int(value) if isinstance(value, float) and not value % 1 else value)
                columns.setdefault(key, [""] * len(table))[index] = text
    keys = {fold(key): key for key in columns}
    for column in metadata.columns:
        if (key := column.key or column.role.removesuffix("_years")) in columns:
            keys[fold(column.header)] = key
    return replace(table, text=table.text | columns), [keys.get(fold(name), name) for name in wanted]


def _write(result: Classification, table: FeatureTable, target: str, folder: Path) -> None:
    import orjson

    from limner.learning.wording import method_text
    from limner.tables import write_csv

    folder.mkdir(parents=True, exist_ok=True)
    names, classes, summary = table.drawings, result.model.classes, result.summary()
    summary |= {"grouped_by": result.level, "method": method_text(summary)}
    (folder / "summary.json").write_bytes(orjson.dumps(summary, option=orjson.OPT_INDENT_2))
    held_out = zip(result.rows, result.actual, result.probabilities, result.groups.tolist(), strict=True)
    rows = ([names[row], classes[own], classes[p.argmax()], float(p.max()), group] for row, own, p, group in held_out)
    write_csv(folder / "predictions.csv", ["drawing", "actual", "predicted", "confidence", "group"], rows)
    new = ([names[row], *guess] for row, guess in result.model.predict(table).items() if not table.text[target][row])
    write_csv(folder / "new_predictions.csv", ["drawing", "predicted", "confidence"], new)
    reasons = ([names[row], reason] for row, reason in sorted(result.left_out.items()))
    write_csv(folder / "left_out.csv", ["drawing", "reason"], reasons)
    (folder / "model.npz").write_bytes(result.model.to_bytes())
