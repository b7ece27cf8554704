import click

from project.startup import start_django


@click.command()
def command() -> None:
    """Run a Celery worker. Start as many as you like, on any machine that has the database and the files."""
    start_django()
    from project.celery import run_worker

    click.echo("The worker is running. Stop it with Ctrl+C.")
    run_worker()
