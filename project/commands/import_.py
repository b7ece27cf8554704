"""`limner import`: add drawings, and the table that describes them, to a study."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from limner.errors import InputError
from project.progress import progress_bar
from project.startup import start_django

if TYPE_CHECKING:
    from drawings.describing import TableReport
    from drawings.intake import Source
    from drawings.metadata import Choices
    from drawings.summary import Summary
    from studies.models import Study

    Named = list[tuple[Source, str]]

OPTIONS = {"roles": "--column", "types": "--type", "sex_codes": "--sex-code"}
SHOWN = 10


def _pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in value for value in values):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return dict(value.rsplit("=", 1) for value in values)


@click.command(short_help="Import drawings, and a table of their variables.")
@click.argument("study")
@click.argument("path", type=click.Path(exists=True, readable=False, path_type=Path))
@click.option("--metadata", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A table of variables.")
@click.option("--lead", metavar="NAME", help="Make this user a lead of the study.")
@click.option("--column", "roles", multiple=True, callback=_pairs, metavar="HEADER=ROLE", help="What a column holds.")
@click.option("--type", "types", multiple=True, callback=_pairs, metavar="HEADER=TYPE", help="A variable's type.")
@click.option("--sex-code", "sex_codes", multiple=True, callback=_pairs, metavar="CODE=SEX", help="Such as 1=female.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read a date such as 03/04/2015.")
@click.option("--country-na", type=click.Choice(["namibia", "unknown"]), help="What NA means as a country.")
def command(study: str, path: Path, metadata: Path | None, lead: str | None, **answers: Any) -> None:
    """Import an image, a folder or a ZIP into STUDY, which is created if need be.

    A file that cannot be read is named, and the rest import. Repeat an interrupted import to continue it.
    """
    start_django()
    from drawings import describing
    from drawings.files import decoders
    from drawings.metadata import Choices
    from studies.access import Access

    decoders.warm_up()
    choices = Choices(**answers)
    with ExitStack() as archives:
        sources, tables = _sources(path, archives)
        table, note = _checked_table(metadata, tables, choices)
        if not sources and not table:
            raise InputError(f"There are no images in “{path}”. A table goes after --metadata.")
        target = _open_study(study, lead)
        summary = _import(target, sources)
    click.echo(
        f"Imported {summary.imported:,} drawing{'s' * (summary.imported != 1)} into {target.slug}. "
        f"Already there: {summary.duplicates:,}. Not imported: {len(summary.failed):,}."
    )
    if note:
        click.echo(note)
    if table:
        _print_report(describing.apply_table(Access(target, None), table, choices=choices, among=summary.drawings))
    if spanning := describing.spanning_ages(target):
        click.echo(
            f"Ages that span the boundary of an age group, and so have none: {spanning:,}. "
            "The study's Variables page offers whole-year boundaries."
        )
    if summary.failed and not summary.drawings:
        raise InputError("No file could be imported.")


def _checked_table(metadata: Path | None, found: Named, choices: Choices) -> tuple[Path | bytes | None, str]:
    """The table to apply, which is the one named or else a ZIP's only one, and what to say about those found."""
    from drawings import describing
    from drawings.metadata import Question

    try:
        if metadata:
            describing.read(metadata, choices)
            return metadata, ""
        if len(found) != 1 or isinstance(packed := found[0][0], Path):
            names = ", ".join(name for _, name in found[:SHOWN])
            return None, names and f"Tables that were not read: {names}. To apply one, give its file after --metadata."
        with packed() as file:
            describing.read(file, choices)
            return file.read_bytes(), f"Applying {found[0][1]}, from the ZIP."
    except Question as question:
        lines = [f"  {option.label}: {_as_options(option.choices)}" for option in question.options]
        raise InputError("\n".join([f"{question} Repeat the command with one of these:", *lines])) from question
    except InputError as error:
        if metadata:
            raise
        return None, f"The table {found[0][1]} was not applied. {error}"


def _as_options(choices: Choices) -> str:
    words = []
    for name, answer in choices.to_json().items():
        if name in OPTIONS:
            words += [f'{OPTIONS[name]} "{key}={value}"' for key, value in answer.items()]
        else:
            words.append(f"--{name.replace('_', '-')} {answer}")
    return " ".join(words)


def _open_study(slug: str, lead: str | None) -> Study:
    from studies.access import Access
    from studies.accounts import user_named
    from studies.membership import create_study, set_role
    from studies.models import Role, Study

    user = user_named(lead) if lead else None
    study = Study.objects.filter(slug=slug).first() or create_study(slug, slug, user)
    if user and not study.members.filter(user=user, role=Role.LEAD).exists():
        set_role(Access(study, None), user, Role.LEAD)
    return study


def _sources(path: Path, archives: ExitStack) -> tuple[Named, Named]:
    """The images, and the tables among them."""
    from drawings.archives import is_archive_name, is_table_name, open_archive
    from drawings.names import import_order
    from limner.images import image_files, is_image_name

    def wanted(name: str) -> bool:
        return is_image_name(name) or is_table_name(name)

    sources: Named = []
    for file in sorted(image_files([path], wanted), key=lambda file: import_order(file.as_posix())):
        name = file.relative_to(path).as_posix() if path.is_dir() else file.name
        if not is_archive_name(name):
            sources.append((file, name))
            continue
        folder = f"{name[: -len('.zip')]}/" if path.is_dir() else ""
        try:
            opened = archives.enter_context(file.open("rb"))
            entries = archives.enter_context(open_archive(opened, limited=False, wanted=wanted))
            sources += [(entry, folder + inner) for entry, inner in entries]
        except InputError as error:
            if not path.is_dir():
                raise
            click.echo(f"{name}: {error}", err=True)
    tables = [source for source in sources if is_table_name(source[1])]
    return [source for source in sources if not is_table_name(source[1])], tables


def _import(study: Study, sources: Named) -> Summary:
    from drawings.intake import import_files
    from drawings.summary import Summary

    summary = Summary()
    with progress_bar() as show:
        for done, outcomes in enumerate(import_files(study, sources), 1):
            summary.add(outcomes)
            show(done / len(sources), f"Importing {len(sources):,} files")
    for failure in summary.failed:
        click.echo(f"{failure['name']}: {failure['reason']}", err=True)
    return summary


def _print_report(report: TableReport) -> None:
    click.echo(f"The table matched {report.matched:,} of its {report.rows:,} rows to drawings.")
    doubts = [f"{row['file']} could be {' or '.join(row['drawings'])}" for row in report.ambiguous]
    for title, count, names in (
        ("Rows that wait for their drawing", report.unmatched_count, report.unmatched),
        ("Rows left out because their name is not unique", report.ambiguous_count, doubts),
        ("Drawings with no row", report.without_row_count, report.without_row),
        ("Drawings whose earlier values were replaced", report.overwritten, report.overwritten_examples),
    ):
        if count:
            click.echo("\n  ".join([f"{title}: {count:,}", *names[:SHOWN], *["…"] * (count > SHOWN)]))
    for warning in report.warnings:
        click.echo(warning)
