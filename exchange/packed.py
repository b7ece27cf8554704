"""The files of a ZIP or a folder, by name. A ZIP is read with the limits and the care of the image intake."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from drawings.archives import is_archive_name, open_archive
from drawings.intake import Source, refuse_if_too_large


@dataclass(frozen=True)
class Packed:
    names: Mapping[str, Source]

    def on_disk(self, name: str) -> AbstractContextManager[Path]:
        source = self.names[name]
        return nullcontext(source) if isinstance(source, Path) else source()

    def read(self, name: str) -> bytes:
        with self.on_disk(name) as path:
            refuse_if_too_large(path.stat().st_size)
            return path.read_bytes()


@contextmanager
def open_zip(path: Path, *, limited: bool) -> Iterator[Packed]:
    with path.open("rb") as file, open_archive(file, limited=limited, wanted=is_wanted) as entries:
        yield Packed({name: source for source, name in entries})


@contextmanager
def open_files(files: Mapping[str, Path], *, limited: bool) -> Iterator[Packed]:
    """With each ZIP replaced by what it holds."""
    names: dict[str, Source] = {}
    with ExitStack() as archives:
        for name, path in sorted(files.items()):
            if is_archive_name(name):
                folder = f"{name[: -len('.zip')]}/" if len(files) > 1 else ""
                inside = archives.enter_context(open_zip(path, limited=limited)).names
                names |= {folder + inner: source for inner, source in inside.items()}
            elif is_wanted(name):
                names[name] = path
        yield Packed(names)


def is_wanted(name: str) -> bool:
    """Systems leave files of their own in folders and ZIPs."""
    return not any(
        part.startswith((".", "~$")) or part in ("__MACOSX", "Thumbs.db", "desktop.ini") for part in name.split("/")
    )
