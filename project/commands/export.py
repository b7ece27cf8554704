from pathlib import Path

import click

from project.startup import start_django


@click.command()
@click.argument("study")
@click.argument("name", metavar="FORMAT")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
def command(study: str, name: str, output: Path) -> None:
    """Write a study's data to a file."""
    start_django()
    from exchange.exporting import export, select
    from exchange.formats import format_named
    from studies.access import Access
    from studies.models import Study

    chunks = export(format_named(name), select(Access(Study.objects.get(slug=study), None), {}))
    with output.open("wb") as file:
        file.writelines(chunks)
