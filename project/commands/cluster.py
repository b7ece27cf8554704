"""`limner cluster`: from a feature table to clusters, a map and a report, with no server."""

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from limner.blocks import DEFAULT_BLOCKS
from limner.errors import InputError
from limner.recipes import RECIPES
from project.progress import progress_bar

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """Nothing here makes garbage worth finding, and searching scikit-learn's objects for it takes 15% of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # Or the search would be made on exit.
        gc.enable()


@click.command()
@click.argument("features", type=FILE)
@click.option(
    "--blocks",
    metavar="LIST",
    help=f"Blocks to mix, with optional weights: colour=2,gravity.  [default: {','.join(DEFAULT_BLOCKS)}]",
)
@click.option("--recipe", type=click.Choice(RECIPES), help="[default: the table's own, else corrected]")
@click.option("--theta", type=float, help="θ for the χ² blocks; lower gives rare items more weight.  [default: 0.5]")
@click.option("--clusters", type=int, help="The number of clusters.  [default: the recipe's rule chooses]")
@click.option("--max-clusters", type=int, help="The largest number of clusters to try.  [default: 10]")
@click.option("--seed", type=int, help="The same seed gives the same result.  [default: 0]")
@click.option("--settings", "settings_file", type=FILE, help="A run's settings as JSON. Other options override it.")
@click.option(
    "-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to."
)
@_no_cycle_collection()
def command(features: Path, blocks: str | None, settings_file: Path | None, output: Path, **options: Any) -> None:
    """Cluster and map the drawings of a feature table.

    Writes points.csv, left_out.csv, summary.json and report.html.
    """
    from limner.clustering import RunSettings, cluster, outside_filter
    from limner.feature_table import FeatureTable
    from limner.report import write_results

    body: dict[str, Any] = _read_settings(settings_file) if settings_file else {"blocks": DEFAULT_BLOCKS}
    body |= {name: value for name, value in options.items() if value is not None}
    if blocks is not None:
        body["blocks"] = _weights(blocks)
    RunSettings.parse(body)  # Refuse bad settings before reading a large table.
    with progress_bar() as show:
        table = FeatureTable.read(features)
        settings = RunSettings.parse(body, default_recipe=table.recipe)
        result = cluster(table, settings, excluded=outside_filter(table, settings.filter), progress=show)
        show(1, "Writing the results")
        write_results(result, table, output)
    click.echo(
        f"{len(result.rows):,} drawings in {result.clusters} cluster{'s' * (result.clusters > 1)}: {result.verdict}."
    )
    for reason, count in result.summary()["left_out"].items():
        click.echo(f"Left out: {count:,} ({reason}).")
    click.echo(f"Report: {output / 'report.html'}")


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        body = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error
    if not isinstance(body, dict):
        raise InputError(f'{path} must hold an object, such as {{"blocks": {{"colour": 1}}}}.')
    return body


def _weights(blocks: str) -> dict[str, float]:
    weights = {}
    for entry in filter(str.strip, blocks.split(",")):
        name, has_weight, weight = entry.partition("=")
        try:
            weights[name.strip().lower()] = float(weight) if has_weight else 1
        except ValueError:
            raise InputError(f"The weight of “{name}” must be a number, not “{weight}”.", "blocks") from None
    return weights
