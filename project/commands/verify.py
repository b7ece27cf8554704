from pathlib import Path

import click

from project.backups.reporting import report_check
from project.startup import start_django


@click.command(short_help="Check the data in use, or a backup.")
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path | None) -> None:
    """Check that the database and every image are whole: those in use, or those in a backup FILE."""
    start_django()
    from django.core.files.storage import default_storage

    from project.backups.checking import find_faults
    from project.backups.databases import LIVE
    from project.backups.restoring import check_backup

    report_check("Checked", *(check_backup(file) if file else find_faults(LIVE, default_storage.open)))
