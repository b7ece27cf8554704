import click

from project.startup import site_address, start_django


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

    _print_link(add_user(name, admin=admin).username)


@command.command()
@click.argument("name")
def reset(name: str) -> None:
    """Print a link for setting a new password."""
    start_django()
    _print_link(name)


def _print_link(name: str) -> None:
    from frontend.views.accounts import password_link
    from studies.accounts import user_named

    link = site_address() + password_link(user_named(name))
    click.echo(f"{name} can set a password with this link, once, within three days:\n{link}")
