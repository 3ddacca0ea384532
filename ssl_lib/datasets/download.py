"""Finding a corpus: in SSL_LIB_DATA, else in the user's cache, else at its publisher."""

import os
import tarfile
from dataclasses import dataclass
from io import TextIOWrapper
from pathlib import Path


class CorpusUnavailableError(OSError):
    """The corpus is not on this computer, and could not be downloaded."""


@dataclass(frozen=True)
class Source:
    """A published file, and the name of a folder that may stand for it once it is unpacked."""

    file: str
    sha256: str
    urls: tuple[str, ...]
    folder: str | None = None

    def advice(self) -> str:
        """How to get this corpus by hand."""
        addresses = " or ".join(self.urls)
        advice = f"Save {addresses} as {self.file} in a folder, and set SSL_LIB_DATA to it."
        if self.folder:
            advice += f" An unpacked copy named {self.folder}/ works too."
        return advice


def locate(source: Source, *, download: bool = True) -> Path:
    """The path of the corpus's folder or file. Only the cache is ever written to."""
    import pooch

    cache = Path(pooch.os_cache("ssl_lib"))
    data = os.environ.get("SSL_LIB_DATA")
    places = [Path(data).expanduser(), cache] if data else [cache]
    for place in places:
        for name in (source.folder, source.file):
            if name and (place / name).exists():
                return place / name

    reasons = [f"{source.file} is not in {' or '.join(map(str, places))}."]
    urls = source.urls if download else ()
    for url in urls:
        try:
            # pooch gives the file its name only once the checksum agrees.
            downloader = pooch.HTTPDownloader(progressbar=True, timeout=10)
            pooch.retrieve(url, source.sha256, source.file, cache, downloader=downloader)
        except OSError as error:
            reasons.append(f"Downloading {url} failed ({type(error).__name__}).")
        except ValueError:
            reasons.append(f"The file at {url} has the wrong checksum.")
        else:
            return cache / source.file
    raise CorpusUnavailableError("\n".join([*reasons, source.advice()]))


def read_archive(path: Path, encoding: str) -> dict[str, str]:
    """The text of each file in a tar archive, by its name there. Nothing is unpacked to disk."""
    try:
        with tarfile.open(path) as archive:
            return {
                member.name: TextIOWrapper(file, encoding).read()
                for member in archive
                if member.isfile() and (file := archive.extractfile(member))
            }
    except (tarfile.TarError, EOFError) as error:
        raise ValueError(f"{path} is damaged or cut off. Replace or delete it") from error
