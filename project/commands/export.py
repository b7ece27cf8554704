"""`limner export`: write a study's data to a file."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from project.progress import progress_bar
from project.startup import start_django

if TYPE_CHECKING:
    from studies.models import Job


class ExportCommand(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The formats and their options are declared beside the models, so only help that is shown starts Django."""
        start_django()
        from exchange.formats import FORMATS
        from exchange.options import OPTIONS

        with formatter.section("Formats"):
            formatter.write_dl([(name, declared.description) for name, declared in FORMATS.items()])
        with formatter.section("Names for --set"):
            formatter.write_dl([(option.usage(name), option.description) for name, option in OPTIONS.items()])


@click.command(cls=ExportCommand, short_help="Write a study’s tables, annotations or archive.")
@click.argument("study")
@click.argument("name", metavar="FORMAT")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="The file to write.",
)
@click.option("--filter", "filters", multiple=True, metavar="VARIABLE=VALUE", help="Such as sex=female. Repeat it.")
@click.option("--set", "options", multiple=True, metavar="NAME=VALUE", help="Such as raters=counted or images=true.")
def command(study: str, name: str, output: Path, filters: tuple[str, ...], options: tuple[str, ...]) -> None:
    """Write the data of STUDY to a file, or with `-o -` to standard output."""
    query = defaultdict(list)
    for pair in (*filters, *options):
        key, _, value = pair.partition("=")
        if not value:
            raise click.UsageError(f"Write “{pair}” as NAME=VALUE.")
        query[key].append(value)
    start_django()
    from exchange.exporting import export
    from exchange.formats import MEDIA_TYPES, format_named
    from exchange.options import select
    from studies.access import Access
    from studies.models import Study

    if (found := Study.objects.filter(slug=study).first()) is None:
        raise click.ClickException(f"There is no study called “{study}”.")
    chosen = format_named(name)
    if output.suffix.lower()[1:] in MEDIA_TYPES.keys() - {chosen.extension}:
        raise click.UsageError(f"{name} would not open as “{output.name}”. Give both names the same ending.")
    selection = select(Access(found, None), chosen, query)
    pieces = export(chosen, selection, _measure)
    if str(output) == "-":
        sys.stdout.buffer.writelines(pieces)
    else:
        # Under another name until it is whole, so that an interrupted export cannot pass for a complete one.
        output.parent.mkdir(parents=True, exist_ok=True)
        draft = output.with_name(f"{output.name}.part") if output.is_file() or not output.exists() else output
        try:
            with draft.open("wb") as file:
                file.writelines(pieces)
            draft.replace(output)
        finally:
            if draft != output:
                draft.unlink(missing_ok=True)
    for note in selection.notes:
        click.echo(note, err=True)


def _measure(job: Job) -> Job:
    from studies.jobs.worker import see_through

    with progress_bar() as show:
        return see_through(job, lambda state: show(state.progress, "Measuring the drawings"))
