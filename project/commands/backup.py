from pathlib import Path

import click

from project.backups.reporting import report_check
from project.startup import start_django


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write all studies, accounts and images to one file. People can go on working."""
    start_django()
    from project.backups.saving import write_backup

    report_check("Backed up", *write_backup(file.absolute()))
