from typing import TYPE_CHECKING

import click

from project.startup import site_address, start_django

if TYPE_CHECKING:
    from django.contrib.auth.models import User


@click.group()
def command() -> None:
    """Manage accounts."""


@command.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="An admin leads every study.")
def add(name: str, admin: bool) -> None:
    """Add a user, and print a link for setting the password."""
    start_django()
    from studies.accounts import add_user

    _print_link(add_user(name, admin=admin))


@command.command()
@click.argument("name")
def reset(name: str) -> None:
    """Print a link for setting a new password. This reopens a closed account."""
    start_django()
    from studies.accounts import set_active, user_named

    user = user_named(name)
    set_active(user, True)
    _print_link(user)


@command.command()
@click.argument("name")
def close(name: str) -> None:
    """Sign a user out everywhere, and end their password and tokens. Their work stays."""
    start_django()
    from studies.accounts import set_active, user_named

    set_active(user_named(name), False)
    click.echo(f"The account of {name} is closed.")


def _print_link(user: User) -> None:
    from frontend.views.accounts import password_link

    link = site_address() + password_link(user)
    click.echo(f"{user.username} can set a password with this link, once, within three days:\n{link}")
