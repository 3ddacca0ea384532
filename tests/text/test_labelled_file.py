import pytest

from ssl_lib.text.labelled_file import read_labelled


def read(tmp_path, content, **options):
    path = tmp_path / "mine.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_labelled(path, **options)


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"café, two\nlines",007\n返金,NA\n',
        '\ufefftext,label\r\n"café, two\r\nlines",007\r\n返金,NA',
        'My export\n\n Label ;id;TEXT\n 007 ;1;"café, two\nlines"\n;;\nNA;2;返金\n\n',
        'text\tlabel\t\n"café, two\nlines"\t007\t\n返金\tNA\t\n',
        'text, label\n"café, two\nlines", "007"\n返金, NA\n',
    ],
)
def test_a_file_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == (["café, two\nlines", "返金"], ["007", "NA"])


def test_another_encoding_is_named_and_can_be_set(tmp_path):
    content = "text,label\ncafé,a\n".encode("cp1252")
    with pytest.raises(ValueError, match="`encoding`"):
        read(tmp_path, content)
    assert read(tmp_path, content, encoding="cp1252") == (["café"], ["a"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("body,label\na,b\n", "`text_column`"),
        ("text,label,Label\na,b,c\n", "two columns"),
        ("text,label\na,b\nc,\n", "line 3: no label"),
        ("text,label\nan unquoted, comma,b\n", "line 2: 3 cells"),
        ('text,label\n"never closed,b\nc,d\n', "line"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, content)
