import hashlib
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pooch
import pytest

from ssl_lib import CorpusUnavailableError
from ssl_lib.datasets.corpora import CORPORA
from ssl_lib.datasets.download import Source, locate

CONTENT = b"a corpus " * 1000
PUBLISHED = {source.file: source for _, sources in CORPORA.values() for source in sources}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response({"/gone": 404, "/forbidden": 403}.get(self.path, 200))
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:500], "/wrong": CONTENT[::-1]}.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def source(server, tmp_path, monkeypatch):
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("SSL_LIB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "data").mkdir()

    def at(*paths):
        urls = tuple(f"http://127.0.0.1:{server.server_port}/{path}" for path in paths)
        return Source("c.tar.gz", hashlib.sha256(CONTENT).hexdigest(), urls)

    return at


def test_it_downloads_once_into_the_cache_with_a_progress_bar(source, server, tmp_path, capsys):
    assert locate(source("good")).read_bytes() == CONTENT
    assert "100%" in capsys.readouterr().err
    assert locate(source("good")) == tmp_path / "cache/c.tar.gz"
    assert server.requests == ["/good"]
    assert not list((tmp_path / "data").iterdir())


def test_the_data_folder_comes_first_and_is_taken_as_it_is(source, tmp_path):
    locate(source("good"))
    (tmp_path / "data/c.tar.gz").write_bytes(b"repacked")
    assert locate(source("good")) == tmp_path / "data/c.tar.gz"


@pytest.mark.parametrize(
    ("path", "cause"),
    [("cut", "failed"), ("gone", "failed"), ("forbidden", "failed"), ("wrong", "checksum")],
)
def test_a_bad_download_leaves_nothing_and_the_next_completes(source, tmp_path, path, cause):
    with pytest.raises(CorpusUnavailableError, match=f"(?s){cause}.*SSL_LIB_DATA"):
        locate(source(path))
    assert not list((tmp_path / "cache").iterdir())
    assert locate(source(path, "good")).read_bytes() == CONTENT


def test_it_asks_no_server_when_told_not_to(source, server):
    with pytest.raises(CorpusUnavailableError):
        locate(source("good"), download=False)
    assert server.requests == []


@pytest.mark.parametrize("file", PUBLISHED)
def test_each_corpus_is_saved_under_its_own_name(source, tmp_path, file):
    assert locate(replace(source("forbidden", "good"), file=file)) == tmp_path / "cache" / file
    assert (tmp_path / "cache" / file).read_bytes() == CONTENT


def test_the_advice_gives_every_address(source):
    with pytest.raises(CorpusUnavailableError, match=r"Save \S+/first or \S+/second as c.tar.gz"):
        locate(source("first", "second"), download=False)


def test_a_file_in_a_repository_is_named_by_its_commit():
    urls = [url for source in PUBLISHED.values() for url in source.urls if "github" in url]
    assert urls
    assert all(re.search(r"/[0-9a-f]{40}/", url) for url in urls)
