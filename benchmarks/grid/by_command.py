"""A study through the commands, with no server running, and then through those that need no database."""

from functools import partial

from benchmarks.grid.by_api import EXPORTS, SLUG
from benchmarks.grid.lab import Lab
from benchmarks.grid.stopwatch import Stopwatch
from tests.server import Server


def journey(server: Server, lab: Lab, timed: Stopwatch) -> None:
    run, out = partial(_run, server, timed), server.folder
    features, results = out / "features.csv", ("-o", out / "results")
    labels = ("--labels", lab.table, "--target", "prompt", *results)
    server.limner("user", "add", "lead")
    run("Import the images", "import", SLUG, lab.images, "--lead", "lead")
    run("Apply the table", "import", SLUG, lab.images, "--metadata", lab.table)
    with timed("Measure and cluster"):
        server.limner("features", lab.images, "-o", features)
        server.limner("cluster", features, *results)
    run("Import the marks", "import-annotations", SLUG, lab.marks)
    run("Cluster stored features", "cluster", features, *results)
    run("Classify on colour and gravity", "classify", features, "--blocks", "colour,gravity", *labels)
    run("Measure and export drawings.csv", "export", SLUG, "drawings.csv", "-o", out / "first.csv")
    for name in (*EXPORTS, "archive.zip"):
        run(f"Export {name}", "export", SLUG, name, "-o", out / name)
    run("Back up", "backup", out / "backup.zip")
    run("Verify", "verify")
    with timed("Restore the backup"):
        Server(out / "restored").limner("restore", out / "backup.zip")
    run("Restore the archive", "import-study", "copy", out / "archive.zip")


def slow_journey(server: Server, lab: Lab, timed: Stopwatch, blocks: list[str]) -> None:
    server.folder.mkdir(parents=True, exist_ok=True)
    results = ("-o", server.folder / "results")
    for block in blocks:
        features = server.folder / f"{block}.csv"
        classify = ("classify", features, "--labels", lab.table, "--target", "prompt", *results)
        with timed(f"Measure {block} and cluster"):
            server.limner("features", lab.images, "--blocks", block, "-o", features)
            server.limner("cluster", features, "--blocks", block, *results)
        _run(server, timed, f"Classify on {block}", *classify)
        if block == "complexity":
            _run(server, timed, "Classify with the paper's network", *classify, "--model", "paper")


def _run(server: Server, timed: Stopwatch, step: str, *arguments: object) -> None:
    with timed(step):
        server.limner(*arguments)
