import re

import pytest

from ssl_lib.text.words import split_words


def words_of(texts):
    words = split_words(texts)
    return [
        [words.vocabulary[w] for w in words.word[words.positions(t)]] for t in range(len(texts))
    ]


def test_plain_words_are_those_of_a_plain_pattern(rng):
    letters = list("aaaaabbbB1éж") * 3 + list(" \n!\0_*")
    texts = ["".join(rng.choice(letters, rng.integers(60))) for _ in range(rng.integers(1, 300))]
    assert words_of(texts) == [re.findall(r"[^\W_]+", text.lower()) for text in texts]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It’s “ＯＫ” — a Straße", "it 's ok a strasse"),
        ("C++, C#, R and a+b", "c++ c# r and a b"),
        ("-5, 3.14 or 10:30; 5-6. A- pre- €4 5%", "-5 3.14 or 10:30 5 6 a- pre € 4 5 %"),
        ("é 猫 x返金ok 「返金」して。😀 :)", "é 猫 x 返金 ok 「返金」して 😀 :)"),
        ("पैसे वापस", "पैसे वापस"),
        ("lone\ud800half", "lone half"),
        ("<style>p {top: 0}</style><p class='x'>My <b>c</b>ard&nbsp;R&amp;D</p>", "my card r d"),
        ("<!-- note -->one<br>two", "one two"),
        ("<ann@example.org> says x<y and y>z", "ann example org says x y and y z"),
        ("?! ...", ""),
    ],
)
def test_by_hand(text, words):
    assert words_of([text]) == [words.split()]


def test_words_know_their_line_and_how_they_were_typed():
    words = split_words(["Hi,\r\n\r\nit's LOST!", "", "Bye"])
    assert words.typed(words.positions(0)[1:]) == "it's LOST!"
    assert [list(words.line).count(line) for line in sorted(set(words.line))] == [1, 3, 1]
