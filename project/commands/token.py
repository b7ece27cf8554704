import click

from project.startup import start_django


@click.command()
@click.argument("name")
def command(name: str) -> None:
    """Print a new API token for a user."""
    start_django()
    from studies.accounts import create_token, user_named

    user = user_named(name)
    if not user.is_active:
        raise click.ClickException(f"The account of {name} is closed. `limner user reset {name}` reopens it.")
    _, secret = create_token(user, "Made by command")
    click.echo(secret)
