"""A study through the commands, with no server running, and then through those that need no database."""

from benchmarks.grid.by_api import EXPORTS, SLUG
from benchmarks.grid.lab import Lab
from benchmarks.grid.stopwatch import Stopwatch
from tests.server import Server


def journey(server: Server, lab: Lab, timed: Stopwatch) -> None:
    def run(step: str, *arguments: object) -> None:
        with timed(step):
            server.limner(*arguments)

    out = server.folder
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
    for block in timed.slow_blocks:
        with timed(f"Measure {block} and cluster"):
            server.limner("features", lab.images, "--blocks", block, "-o", features)
            server.limner("cluster", features, "--blocks", block, *results)
        run(f"Classify on {block}", "classify", features, *labels)
        if block == "complexity":
            run("Classify with the paper's network", "classify", features, "--model", "paper", *labels)
    run("Measure and export drawings.csv", "export", SLUG, "drawings.csv", "-o", out / "first.csv")
    for name in (*EXPORTS, "archive.zip"):
        run(f"Export {name}", "export", SLUG, name, "-o", out / name)
    run("Back up", "backup", out / "backup.zip")
    run("Verify", "verify")
    with timed("Restore the backup"):
        Server(out / "restored").limner("restore", out / "backup.zip")
    run("Restore the archive", "import-study", "copy", out / "archive.zip")
