from pathlib import Path

import click

from project.backups.reporting import report_check
from project.startup import start_django


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Discard the studies and accounts that are here now.")
@click.option("--despite-faults", is_flag=True, help="Restore what is whole from a backup that lacks some images.")
def command(file: Path, replace: bool, despite_faults: bool) -> None:
    """Restore a backup, into SQLite or PostgreSQL. Stop the server and the workers first."""
    start_django()
    from project.backups.restoring import restore

    outcome = restore(file, replace=replace, despite_faults=despite_faults)
    kept = "Drawings erased here stay erased. Repeat any other" if replace else "Repeat every"
    click.echo(f"{kept} erasure or withdrawal made since this backup.")
    report_check("Restored", *outcome)
