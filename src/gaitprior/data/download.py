"""Get a listed file: from the disk, else from a mirror, else from its URL.

A file appears under its own name only once its checksum matches.
"""

import logging
import lzma
import os
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from gaitprior.base.errors import InputError
from gaitprior.base.progress import progress
from gaitprior.data.sources import SourceFile

MIRROR_VARIABLE = "GAITPRIOR_DATA_MIRROR"
OFFLINE_VARIABLE = "GAITPRIOR_OFFLINE"
RETRY_WAITS_S = (1.0, 2.0, 4.0, 8.0)
LONGEST_WAIT_S = 300.0
PROBE_TIMEOUT_S = 5.0

_DOWNLOADER = pooch.HTTPDownloader(timeout=30, chunk_size=1 << 16)
log = logging.getLogger(__name__)
pooch.get_logger().setLevel(logging.WARNING)  # or it prints a line for every file


def fetch_all(files: Iterable[SourceFile], folder: Path) -> list[Path]:
    """Download public files and check them, with a progress bar on standard error.

    Args:
        files: Those to fetch, as `load_sources(...).files_of(...)` lists them.
        folder: Where they go. One that is already there and intact is kept.

    Returns:
        Their paths, in the same order.
    """
    return [fetch(file, folder) for file in progress(list(files), "Fetching data")]


def fetch(file: SourceFile, folder: Path) -> Path:
    """Make `folder / file.path` hold the listed bytes, and return that path."""
    target, mirror = folder / file.path, os.environ.get(MIRROR_VARIABLE)
    local = f"it is not in the mirror {mirror}" if mirror else f"{MIRROR_VARIABLE} names no mirror"
    try:
        for copy in _mirrored(file):
            try:
                return _retrieve(file, target, str(copy), _unpack)
            except (ValueError, lzma.LZMAError, EOFError):
                local = f"the mirror's {copy} is damaged (it does not match its checksum)"
                log.warning("%s: %s", target, local)
        return _retrieve(file, target, file.url, _download)
    except InputError as error:
        raise InputError(f"{target}: {local}, and {error}") from None
    except ValueError:
        cause = f"{file.url} serves a file that does not match its checksum"
        raise InputError(f"{target}: {local}, and {cause}") from None
    except OSError as error:
        raise InputError(f"{target}: cannot be stored ({error})") from None


def is_available(files: Iterable[SourceFile], folder: Path) -> bool:
    """Whether each file is on disk, in the mirror or on a host that answers. Hashes nothing.

    A busy, failing or slow host still has the data: `fetch` waits for them, or fails.
    """
    remote = [f for f in files if not (_has_size(f, folder / f.path) or _mirrored(f))]
    if not remote or is_offline():
        return not remote
    return all(map(_is_served, {urlsplit(file.url).netloc: file for file in remote}.values()))


def _retrieve(
    file: SourceFile, target: Path, source: str, copy: Callable[[str, str], None]
) -> Path:
    """Keep an intact `target`, or else copy it from `source`. A wrong checksum is a ValueError."""

    def write(source: str, scratch: str, _: object) -> None:
        Path(scratch).unlink()  # pooch made it readable by its owner alone
        copy(source, scratch)

    pooch.retrieve(source, file.sha256, target.name, target.parent, downloader=write)
    return target


def _unpack(source: str, scratch: str) -> None:
    opener = lzma.open if source.endswith(".xz") else open
    with opener(source, "rb") as stream, Path(scratch).open("wb") as copy:
        shutil.copyfileobj(stream, copy)


def _download(url: str, scratch: str) -> None:
    if is_offline():
        raise InputError(f"{OFFLINE_VARIABLE} forbids a download")
    for wait_s in (*RETRY_WAITS_S, None):
        try:
            return _DOWNLOADER(url, scratch, None)
        except requests.HTTPError as error:
            reply, asked_s = error.response, _asked_wait_s(error.response)
            cause = f"{url} answers HTTP {reply.status_code} {reply.reason}"
            if asked_s > LONGEST_WAIT_S:
                raise InputError(f"{cause}; try again in {asked_s / 60:.0f} minutes") from None
            if not _is_busy(reply):
                break
        except requests.RequestException as error:
            cause, asked_s = f"{url} cannot be reached, or breaks off ({type(error).__name__})", 0
        if wait_s is not None:
            log.warning("%s; trying again in %.0f s", cause, max(wait_s, asked_s))
            time.sleep(max(wait_s, asked_s))
    raise InputError(cause)


def _is_served(file: SourceFile) -> bool:
    whole = {"Accept-Encoding": "identity"}  # the size of the file, not of a compressed stream
    try:
        reply = requests.head(
            file.url, headers=whole, timeout=PROBE_TIMEOUT_S, allow_redirects=True
        )
    except requests.RequestException as error:
        return isinstance(error, requests.ReadTimeout)  # it was reached, and is slow
    if not reply.ok:
        return _is_busy(reply)
    # A network's login page answers every URL, but with another size
    return reply.headers.get("Content-Length") in (None, str(file.bytes))


def _is_busy(reply: requests.Response) -> bool:
    status = reply.status_code
    return status in (408, 429) or status >= 500 or "Retry-After" in reply.headers


def _asked_wait_s(reply: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0


def is_offline() -> bool:
    return os.environ.get(OFFLINE_VARIABLE, "").lower() not in ("", "0", "false", "no")


def _has_size(file: SourceFile, path: Path) -> bool:
    return path.is_file() and path.stat().st_size == file.bytes


def _mirrored(file: SourceFile) -> list[Path]:
    if not (mirror := os.environ.get(MIRROR_VARIABLE)):
        return []
    paths = (Path(mirror).expanduser() / (file.path + suffix) for suffix in ("", ".xz"))
    return [path for path in paths if path.is_file()]
