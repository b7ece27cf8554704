"""`limner import-study`: restore a study's archive as a new study."""

from pathlib import Path

import click

from project.progress import progress_bar
from project.startup import start_django


@click.command(short_help="Restore a study’s archive as a new study.")
@click.argument("study")
@click.argument("archive", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--lead", metavar="NAME", help="Make this user the study's lead.")
def command(study: str, archive: Path, lead: str | None) -> None:
    """Restore ARCHIVE, from `limner export STUDY archive.zip`, as the new study STUDY."""
    start_django()
    from exchange.archive.restoring import restore
    from exchange.steps import completed
    from studies.accounts import user_named

    with progress_bar() as show:
        restored = completed(restore(archive.resolve(), study, user_named(lead) if lead else None, limited=False), show)
    click.echo(f"Restored {restored.slug}. Drawings: {restored.drawings.count():,}. Runs: {restored.runs.count():,}.")
