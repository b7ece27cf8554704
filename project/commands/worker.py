import socket
import threading

import click

from project.startup import start_django


@click.command()
@click.option("--check", is_flag=True, help="Start nothing, and fail unless a worker on this machine is alive.")
def command(check: bool) -> None:
    """Run a Celery worker. Start as many as you like, on any machine that has the database and the files."""
    start_django()
    from project.celery import run_until_stopped, start_worker
    from studies.jobs.children import share_libraries
    from studies.jobs.worker import children
    from studies.models import Worker

    if check:
        if not Worker.objects.alive().filter(name__startswith=f"{socket.gethostname()}:").exists():
            raise click.ClickException("No worker on this machine is alive.")
        return
    share_libraries(children.preload)
    start_worker()
    click.echo("The worker is running. Stop it with Ctrl+C.")
    run_until_stopped(threading.Event().wait)
