import click


def report_check(done: str, count: int, faults: list[str]) -> None:
    """End `backup`, `restore` or `verify`. Any fault makes the command fail, so that a nightly script notices."""
    click.echo(f"{done} the database and {count:,} drawing{'' if count == 1 else 's'}.")
    if faults:
        raise click.ClickException("\n".join(faults))
