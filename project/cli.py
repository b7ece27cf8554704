"""The `limner` command. Each subcommand is imported only when it is called, so that start-up stays short."""

from importlib import import_module
from importlib.resources import files
from pathlib import PurePath
from typing import Any

import click

from limner.errors import InputError


class Commands(click.Group):
    """The modules of `project.commands`. Each holds one `command`; a trailing underscore dodges a keyword."""

    def _modules(self) -> dict[str, str]:
        stems = (PurePath(entry.name).stem for entry in files("project.commands").iterdir())
        return {stem.rstrip("_").replace("_", "-"): stem for stem in stems if not stem.startswith(("_", "."))}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self._modules().get(cmd_name)
        return import_module(f"project.commands.{module}").command if module else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="limner")
def main() -> None:
    """Annotate, measure and cluster children's drawings."""
