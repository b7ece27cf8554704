import click

from project.startup import start_django


@click.command()
@click.argument("name")
def command(name: str) -> None:
    """Print a new API token for a user."""
    start_django()
    from studies.accounts import create_token, user_named

    _, secret = create_token(user_named(name), "Made by command")
    click.echo(secret)
