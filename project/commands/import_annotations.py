"""`limner import-annotations`: add other tools' annotations to a study's drawings."""

from pathlib import Path
from typing import Any

import click

from project.progress import progress_bar
from project.startup import start_django


@click.command(short_help="Import annotations made in another tool.")
@click.argument("study")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--annotator", default="", metavar="NAME", help="Who gets the credit, unless the files name several.")
@click.option("--task", default="", metavar="NAME", help="The task to put them in. It is made if need be.")
@click.option("--label", "labels", multiple=True, metavar="LABEL=CODE", help="An item's code, :new or :skip.")
@click.option("--replace", is_flag=True, help="Replace an annotator's earlier work where it differs.")
@click.option("--preview", is_flag=True, help="Only say what would happen.")
def command(
    study: str,
    paths: tuple[Path, ...],
    annotator: str,
    task: str,
    labels: tuple[str, ...],
    replace: bool,
    preview: bool,
) -> None:
    """Import COCO, YOLO, Label Studio, Gauntlet or Limner files, folders or ZIPs into STUDY.

    Import the drawings first. Repeating an import adds nothing.
    """
    if not all("=" in pair for pair in labels):
        raise click.UsageError("Write --label as LABEL=CODE.")
    start_django()
    from exchange.importing import Choices, import_annotations
    from exchange.steps import completed
    from studies.access import Access
    from studies.models import Study

    if (found := Study.objects.filter(slug=study).first()) is None:
        raise click.ClickException(f"There is no study called “{study}”. Import its drawings first.")
    files: dict[str, Path] = {}
    for path in paths:
        for file in filter(Path.is_file, path.rglob("*") if path.is_dir() else [path]):
            # A folder keeps its name when that says what it holds, or tells it from another.
            named = len(paths) > 1 or path.name == "labels" or file == path
            name = file.relative_to(path.parent if named else path).as_posix()
            if files.setdefault(name, file.resolve()) != file.resolve():
                raise click.ClickException(f"Two files are called “{name}”. Give the folder that holds them both.")
    choices = Choices(annotator, task, dict(pair.rsplit("=", 1) for pair in labels), replace)
    with progress_bar() as show:
        report = completed(import_annotations(Access(found, None), files, choices, preview=preview), show)
    if report["drawings"]:
        _print(report, preview)
    if report["problems"]:
        more = ["…"] * (report["problem_count"] > len(report["problems"]))
        click.echo("\n  ".join([f"Not imported: {report['problem_count']:,}", *report["problems"], *more]))
    if not report["drawings"]:
        raise click.ClickException(" ".join(["No annotation could be imported.", *report["notes"]]))


def _print(report: dict[str, Any], preview: bool) -> None:
    click.echo(
        f"{'Would import' if preview else 'Imported'} from {', '.join(report['formats'])}. "
        f"Annotations: {report['new'] + report['replaced']:,}. Marks: {report['marks']:,}. "
        f"Answers: {report['answers']:,}. Already there: {report['unchanged']:,}."
    )
    click.echo(f"Annotators: {', '.join(report['annotators'])}")
    click.echo(f"Tasks: {', '.join(task['slug'] + ' (new)' * task['new'] for task in report['tasks'])}")
    for label in report["labels"]:
        target = (label["item"] or "skipped") + " (new)" * label["new"]
        click.echo(f"  {label['label']}: {label['count']:,} as {target}")
    for note in report["notes"]:
        click.echo(note)
    if report["replaced"]:
        click.echo(f"Earlier annotations replaced, and kept in their history: {report['replaced']:,}.")
    if report["conflicting"]:
        click.echo(
            f"Left out, as they differ from earlier work: {report['conflicting']:,}. Add --replace to take them."
        )
