"""`limner features`: measure image files, with no server and no database."""

from pathlib import Path

import click

from limner.blocks import BLOCKS, DEFAULT_BLOCKS
from limner.errors import InputError
from limner.recipes import DEFAULT_RECIPE, RECIPES, Recipe
from project.progress import progress_bar

PIXEL_BLOCKS = ", ".join(name for name, block in BLOCKS.items() if block.measure)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, readable=False, path_type=Path))
@click.option(
    "--recipe",
    type=click.Choice(RECIPES, case_sensitive=False),
    default=DEFAULT_RECIPE,
    show_default=True,
    help="“published” reproduces the chapter; “corrected” evens the paper and counts every mark.",
)
@click.option("--blocks", default=",".join(DEFAULT_BLOCKS), show_default=True, help=f"Any of {PIXEL_BLOCKS}.")
@click.option("--jobs", type=click.IntRange(min=1), help="How many processes to use.  [default: one per core]")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="The CSV file to write.",
)
def command(paths: tuple[Path, ...], recipe: Recipe, blocks: str, jobs: int | None, output: Path) -> None:
    """Measure drawings and write a table of their features.

    PATHS are image files or folders of them. A file that cannot be read is named, and the rest are measured.
    """
    from limner.extraction import extract_features
    from limner.images import is_image_name

    # `-o *.jpg`, with the table's name forgotten, would otherwise overwrite a drawing.
    if output.is_file() and output.stat().st_size and is_image_name(output.name):
        raise InputError(f"“{output}” exists and is not a table. Give -o the name of a CSV file.")
    if output.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"The table is CSV, and would not open as “{output.name}”. End its name in .csv.")
    output.parent.mkdir(parents=True, exist_ok=True)
    failures: list[str] = []
    try:
        with progress_bar() as show:
            table = extract_features(
                paths,
                recipe=recipe,
                blocks=blocks.lower().replace(",", " ").split(),
                jobs=jobs,
                progress=lambda done, total: show(done / total, f"Measuring {total:,} drawings"),
                unreadable=failures.append,
            )
    finally:
        for failure in failures:
            click.echo(failure, err=True)
    table.write_csv(output)
    measured = f"{len(table):,} drawing{'s' * (len(table) != 1)}"
    left_out = f" {len(failures):,} could not be read." if failures else ""
    click.echo(f"Measured {measured} by the {recipe} recipe and wrote {output}.{left_out}")
