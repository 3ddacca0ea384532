import pandas as pd
import pytest

from ssl_lib.io.codebook import read_codebook

NAMES = [("refund", ""), ("fees, charges", "")]
DESCRIBED = [("refund", "money back"), ("refund", "cancel it"), ("card", "")]


def read(path):
    return [(code.name, code.description) for code in read_codebook(path)[0]]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "refund\n\n fees, charges \n", NAMES),
        ("a.txt", "Categories:\nrefund\nfees, charges\n", NAMES),
        ("a.csv", 'refund\n"fees, charges"\n', NAMES),
        (
            "a.csv",
            "refund\ndescription\nname\n",
            [("refund", ""), ("description", ""), ("name", "")],
        ),
        ("a.csv", 'Class\nrefund\n"fees, charges"\n', NAMES),
        ("a.json", '["refund", "fees, charges"]', NAMES),
        ("a.csv", "class,description\nrefund,money back\nrefund,cancel it\ncard,\n", DESCRIBED),
        ("a.txt", "Label\tDefinition\nrefund\tmoney back\nrefund\tcancel it\ncard\t\n", DESCRIBED),
        (
            "a.csv",
            "Our codes\n\nCode;Category name;Meaning;Examples\n"
            "1;refund;money;back\n1;refund;;cancel it\n2;card;;\n",
            DESCRIBED,
        ),
    ],
)
def test_the_forms_that_people_have(tmp_path, name, content, expected):
    (path := tmp_path / name).write_text(content)
    assert read(path) == expected


def test_a_sheet_of_the_texts_own_workbook_and_a_column_that_is_not_read(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "tickets.xlsx") as book:
        pd.DataFrame({"text": ["my card is lost"]}).to_excel(book, sheet_name="a", index=False)
        codes = pd.DataFrame(DESCRIBED, columns=["class", "description"]).assign(owner="Ann")
        codes.to_excel(book, sheet_name="b", index=False)
    assert read(path) == DESCRIBED
    assert "['owner']" in read_codebook(path)[1][-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("refund,money back\ncard,lost\n", "no column called class, only 'refund', 'money back'"),
        ("class,description\nrefund,money back\n,cancel it\n", "line 3 has a description but no"),
        ("class,description\nrefund,money, back\n", "line 2: 3 cells, where the header has 2"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, content, message):
    (path := tmp_path / "a.csv").write_text(content)
    with pytest.raises(ValueError, match=message) as error:
        read(path)
    assert "`" not in str(error.value)  # no parameter would help
