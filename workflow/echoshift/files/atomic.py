"""Files that are replaced whole or not at all."""

import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir


def is_stream(path: Path) -> bool:
    """A pipe or a device, which is written through since it cannot be replaced."""
    return path.is_fifo() or path.is_char_device() or path.parent.as_posix() in ("/dev", "/dev/fd")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a new file to write to, which becomes `path` once it is safely on disk.

    A destination that cannot be written is refused on entry. A symbolic link is followed.
    """
    final = Path(gettempdir(), path.name) if is_stream(path) else path.resolve()
    mode = final.stat().st_mode if final.exists() and not is_stream(path) else None
    if mode and not (mode & 0o222 and os.access(final, os.W_OK)):
        raise PermissionError(f"cannot write {path}: it is read-only")
    partial = final.with_name(f".{final.stem[:100]}.{secrets.token_hex(4)}.partial{path.suffix}")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, f"cannot write {path}: {error.strerror}") from None
    try:
        yield partial
        with partial.open("rb") as written:
            if is_stream(path):
                with path.open("ab") as stream:
                    shutil.copyfileobj(written, stream)
                return
            os.fsync(written.fileno())
        if mode:
            partial.chmod(stat.S_IMODE(mode))
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing_all(paths: Iterable[Path]) -> Iterator[dict[Path, Path]]:
    """`replacing`, for several files. None is replaced until all are written."""
    with ExitStack() as stack:
        yield {path: stack.enter_context(replacing(path)) for path in paths}


def require_writable(path: Path) -> None:
    """For work so long that it may be killed, and should not hold a new file meanwhile."""
    with suppress(InterruptedError), replacing(path):
        raise InterruptedError


def remove_leftovers(path: Path) -> None:
    """What killed writers left. Only for a caller who knows that no other writer lives."""
    final = path.resolve()
    for file in final.parent.iterdir():
        if re.sub(r"\.[0-9a-f]{8}\.partial", "", file.name) == f".{final.name}" != file.name:
            file.unlink(missing_ok=True)
