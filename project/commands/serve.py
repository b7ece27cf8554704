import click

from project.startup import site_address, start_django

THREADS = 16


@click.command()
@click.option("--demo", is_flag=True, help="Add a study of synthetic drawings, once.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
def command(demo: bool, host: str, port: int) -> None:
    """Start Limner. Without REDIS_URL, this also runs the worker."""
    start_django()
    import waitress
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application
    from django.urls import reverse
    from waitress.channel import HTTPChannel

    from drawings.files import decoders
    from project.celery import run_until_stopped, start_worker
    from project.uploads import GuardedRequest
    from studies.accounts import first_account_secret
    from studies.jobs.children import share_libraries
    from studies.jobs.worker import children

    share_libraries([*decoders.preload, *([] if settings.REDIS_URL else children.preload)])
    if host not in ("0.0.0.0", "::"):
        settings.ALLOWED_HOSTS.append(host)
    HTTPChannel.parser_class = GuardedRequest
    try:
        server = waitress.create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=THREADS,
            connection_limit=1000,
            asyncore_use_poll=True,
            max_request_body_size=max(settings.LIMNER_MAX_IMAGE_BYTES, settings.LIMNER_MAX_ARCHIVE_BYTES) + 2**20,
            ident="",
            # Behind a proxy, every request came in by the public address.
            url_scheme="https" if settings.LIMNER_URL.startswith("https:") else "http",
        )
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from error
    if demo:
        from project.demo import start_demo

        start_demo()
    if not settings.REDIS_URL:
        start_worker()

    secret = first_account_secret()
    address = site_address(host, getattr(server, "effective_port", port))
    click.echo(f"Limner is running, with its data in {settings.LIMNER_DATA}. Stop it with Ctrl+C.")
    if secret:
        click.echo(f"Make the first account at {address}{reverse('first-account', args=[secret])}")
    else:
        click.echo(f"Sign in at {address}{reverse('sign-in')}")
    decoders.warm_up()
    run_until_stopped(server.run)
