import tarfile
from collections import Counter

import pytest

from ssl_lib import load_reuters
from ssl_lib.datasets.reuters import FILES, modapte


def story(number, text, topics="", has_topics="YES", split="TRAIN"):
    return (
        f'<REUTERS TOPICS="{has_topics}" LEWISSPLIT="{split}" OLDID="9" NEWID="{number}">\n'
        f"<TOPICS>{topics}</TOPICS>\n<PLACES><D>peru</D></PLACES>\n{text}\n</REUTERS>\n"
    )


ORDINARY = (
    "<TEXT>&#2;\n<TITLE>MILL &lt;M> SOLD</TITLE>\n<DATELINE>LIMA - </DATELINE>"
    "<BODY>A café &amp;\na mill.\n&#3;</BODY></TEXT>"
)


def test_each_kind_of_story():
    sgml = (
        story(1, ORDINARY, "<D>acq</D><D>grain</D>")
        + story(
            2, '<TEXT TYPE="BRIEF">&#2;\n***<TITLE>RATES UP\n</TITLE>Filler.</TEXT>', split="TEST"
        )
        + story(3, '<TEXT TYPE="UNPROC">&#2;\nA TABLE\n 1 2 3&#3;</TEXT>')
        + story(4, ORDINARY, has_topics="NO")
        + story(5, ORDINARY, split="NOT-USED")
    )
    assert list(modapte(sgml)) == [
        ("1", "MILL <M> SOLD\nA café &\na mill.", ("acq", "grain"), True),
        ("2", "RATES UP", (), False),
        ("3", "A TABLE\n 1 2 3", (), True),
    ]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_LIB_DATA", str(tmp_path))
    folder = tmp_path / "reuters21578"
    folder.mkdir()
    for number, name in enumerate(FILES):
        (folder / name).write_text(story(number, ORDINARY), encoding="latin-1")
    return folder


def pack(folder):
    archive = folder.with_suffix(".tar.gz")
    with tarfile.open(archive, "w:gz") as tar:
        for file in sorted(folder.iterdir(), reverse=True):
            tar.add(file, file.name)
    folder.rename(folder.with_name("elsewhere"))
    return archive


def test_a_folder_its_archive_and_windows_line_ends_read_alike(folder):
    unpacked = load_reuters(download=False)
    assert unpacked.ids == [str(number) for number in range(22)]
    for file in folder.iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    pack(folder)
    packed = load_reuters(download=False)
    assert (packed.ids, packed.texts) == (unpacked.ids, unpacked.texts)


@pytest.mark.parametrize("fault", ["missing", "cut"])
def test_a_partial_folder_is_refused(folder, fault):
    file = folder / FILES[7]
    file.unlink() if fault == "missing" else file.write_bytes(file.read_bytes()[:90])
    with pytest.raises(ValueError, match=r"reut2-007\.sgm .* missing or cut off"):
        load_reuters(download=False)


def test_a_cut_archive_is_refused(folder):
    archive = pack(folder)
    archive.write_bytes(archive.read_bytes()[:400])
    with pytest.raises(ValueError, match="cut off"):
        load_reuters(download=False)


@pytest.mark.parametrize(
    ("train", "size", "no_topic", "others", "counts"),
    [
        (True, 9603, 1828, 3113, [2877, 1650, 538, 433, 389, 369, 347, 197, 212, 181]),
        (False, 3299, 280, 754, [1087, 719, 179, 149, 189, 117, 131, 89, 71, 56]),
    ],
    ids=["train", "test"],
)
def test_modapte_counts(reuters, train, size, no_topic, others, counts):
    part = reuters.train == train
    names = [
        "earn",
        "acq",
        "money-fx",
        "grain",
        "crude",
        "trade",
        "interest",
        "ship",
        "wheat",
        "corn",
    ]
    membership = reuters.membership(names)[part]
    assert len(membership) == size
    assert membership.sum(axis=0).tolist() == counts
    assert (~membership.any(axis=1)).sum() == others
    assert Counter(bool(reuters.labels[i]) for i in part.nonzero()[0])[False] == no_topic
    assert all(reuters.texts)
