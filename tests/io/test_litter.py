import pytest

from ssl_lib import read_texts
from ssl_lib.io.litter import is_litter


@pytest.mark.parametrize(
    "name",
    [
        "labels-01.xlsx:Zone.Identifier",
        "labels-01.xlsx\uf03aZone.Identifier",
        "a.txt:com.dropbox.attrs",
        "Icon\r",
        "._a.txt",
        ".~lock.labels-01.xlsx#",
        "~$labels-01.xlsx",
        "labels-01.csv~",
        "A1B2.TMP",
        "Thumbs.db",
        "desktop.ini",
        "__MACOSX",
    ],
)
def test_litter(name):
    assert is_litter(name)


@pytest.mark.parametrize("name", ["labels-01.xlsx", "Icon", "icon.txt", "10:30 call.txt", "#1.txt"])
def test_a_persons_own_file(name):
    assert not is_litter(name)


def test_litter_in_a_folder_is_neither_read_nor_reported(tmp_path):
    (tmp_path / "__MACOSX").mkdir()
    for name in ["a.txt", "a.txt:Zone.Identifier", "Icon\r", "~$a.txt", "__MACOSX/a.txt"]:
        (tmp_path / name).write_text("one")
    corpus = read_texts(tmp_path)
    assert (corpus.ids, corpus.table.notes) == (["a.txt"], [])
