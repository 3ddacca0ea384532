"""Finding a corpus: in SSL_LIB_DATA, else in the user's cache, else at its publisher."""

import os
from dataclasses import dataclass
from pathlib import Path


class CorpusUnavailableError(OSError):
    """The corpus is not on this computer, and could not be downloaded."""


@dataclass(frozen=True)
class Source:
    """A published archive, and the name of the folder that holds its files once unpacked."""

    archive: str
    folder: str
    sha256: str
    urls: tuple[str, ...]

    def advice(self) -> str:
        """How to get this corpus by hand."""
        return (
            f"Download {self.urls[0]} into a folder, and set SSL_LIB_DATA to that folder. "
            f"An unpacked copy named {self.folder}/ works too."
        )


def locate(source: Source, *, download: bool = True) -> Path:
    """The path of the corpus's folder or archive. Only the cache is ever written to."""
    import pooch

    cache = Path(pooch.os_cache("ssl_lib"))
    data = os.environ.get("SSL_LIB_DATA")
    places = [Path(data).expanduser(), cache] if data else [cache]
    for place in places:
        for path in (place / source.folder, place / source.archive):
            if path.exists():
                return path

    reasons = [f"{source.archive} is not in {' or '.join(map(str, places))}."]
    for url in source.urls if download else ():
        try:
            # pooch gives the file its name only once the checksum agrees.
            downloader = pooch.HTTPDownloader(progressbar=True, timeout=10)
            pooch.retrieve(url, source.sha256, source.archive, cache, downloader=downloader)
        except OSError as error:
            reasons.append(f"Downloading {url} failed ({type(error).__name__}).")
        except ValueError:
            reasons.append(f"The file at {url} has the wrong checksum.")
        else:
            return cache / source.archive
    raise CorpusUnavailableError("\n".join([*reasons, source.advice()]))
