"""Files that survey tools, literature databases and web services write."""

import json

import pytest

from ssl_lib import read_texts

ANSWERS = ["the app is far too slow", "I like the new cards a lot", "fees are hard to find"]


@pytest.fixture
def read(tmp_path):
    def save_and_read(lines, name="mine.csv", **options):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return read_texts(tmp_path / name, **options)

    return save_and_read


def answered(form):
    return [form.format(n=n, text=text) for n, text in enumerate(ANSWERS, 1)]


IMPORT_IDS = '"{""ImportId"":""_recordId""}","{""ImportId"":""QID1_TEXT""}"'


@pytest.mark.parametrize(
    ("header", "form"),
    [
        (["ResponseId,Q1", "Response ID,Comments", IMPORT_IDS], "R_{n},{text}"),
        (["ResponseId,Q1", IMPORT_IDS], "R_{n},{text}"),
        (["My survey", "ResponseId,Q1", "Response ID,Tell us more", IMPORT_IDS], "R_{n},{text}"),
        (["ResponseID,Q1", "ResponseID,Why", "{'ImportId': 'responseId'},x"], "R_{n},{text}"),
        (["StartDate,Q1", "Start Date,Tell us more"], "2026-05-0{n} 10:00:00,{text}"),
        (["Q1,Q2", "How old are you?,What would you change?"], "3{n},{text}"),
        (["Q1,Q2", "Your town?,What would you change?"], "Oslo,{text}"),
        (["Q1,Q2", "Rate us from 1 to 5,Describe your problem."], "{n},{text}"),
        (["V1,Q1", "ResponseID,Comments"], "R_{n},{text}"),
        (["nps,why", "Would you recommend us?,What is the reason?"], "{n},{text}"),
        (["id,score,feedback", "Case number,Overall score,Your remarks"], "{n},5,{text}"),
        (["Respondent ID,What would you change?", ",Open-Ended Response"], "{n},{text}"),
        (["Respondent ID,Collector ID,Warum?", ",,Offene Antwort"], "{n},7,{text}"),
        (
            ["Rate us,,,,,Why?", "App,Fees,Cards,Staff,Response,Open-Ended Response"],
            "1,2,3,4,5,{text}",
        ),
    ],
)
def test_a_surveys_further_headers_are_no_documents(read, header, form):
    corpus = read([*header, *answered(form)])
    assert corpus.texts == ANSWERS
    assert "part of the header" in corpus.table.notes[-1]


@pytest.mark.parametrize(
    "lines",
    [
        ["id,Q1", "1,Why is it so slow?", "2,fine by me", "3,no complaints at all"],
        ["age,Q1", "unknown,it is far too slow", "31,fine by me", "45,no complaints at all"],
        ["age,text", ",Where is my card?", "31,fine by me", "45,no complaints"],
        ["order,text", "no order,it never came", "31,fine by me", "45,no complaints"],
        ["version,text", "latest version,it crashes", "1.2,fine by me", "1.3,no complaints"],
        ["age,zip,text", "not given,not given,too slow", "31,10115,fine", "45,20095,good"],
        ["v1,v2", "ham,Are you coming tonight?", "spam,win a prize", "ham,see you"],
        ["kind,text", *(f"Open-Ended Response,{text}" for text in ANSWERS)],
        ["label,text", "label,it came off", "box,it was torn", "box,it was wet"],
        ["spam,urgent,text", "spam,urgent,buy now", "spam,,cheap", ",urgent,help"],
        ["Q1,Q2", "Why?,Where is my card?", "Why?,When will it come?", "No,Is it free?"],
    ],
)
def test_a_first_answer_is_not_taken_for_a_header(read, lines):
    assert len(read(lines, text_column=lines[0].split(",")[-1])) == 3


@pytest.mark.parametrize(("name", "cell"), [("id", ""), ("age", "about forty")])
def test_one_sign_of_a_header_loses_no_row(read, name, cell):
    with pytest.raises(ValueError, match=r"line 2, could be.*`header_row`"):
        read([f"{name},comment", f"{cell},What could be better?", *answered("{n},{text}")])


def test_a_row_that_could_be_question_or_answer(read):
    lines = ["Q1", "What would you change?", *ANSWERS]
    with pytest.raises(ValueError, match=r"line 2, could be.*`header_row`"):
        read(lines)
    assert read(lines, header_row=2).texts == ANSWERS
    assert len(read(lines, header_row=1)) == 4


def test_the_header_of_a_second_export_is_no_document(read):
    assert read(["id,text", "1,a", "id,text", "2,b"]).texts == ["a", "b"]


def test_an_error_lists_the_questions_and_one_can_be_named(read):
    lines = ["id,Q1,Q2", "Response ID,What is good?,What is bad?", *answered("{n},{text},{text}!")]
    with pytest.raises(ValueError, match=r"'Q1' \(What is good\?\), 'Q2' \(What is bad\?\)"):
        read(lines)
    assert read(lines, text_column="what is bad?").text_column == "Q2"


def test_an_error_lists_the_likely_columns_first(read):
    names = ",".join(f"c{i}" for i in range(21))
    lines = [f"{names},good,bad,topic", *answered("{n}," * 21 + "{text},{text},t{n}")]
    for options, first in [
        ({}, "'good', 'bad'"),
        ({"text_column": "zzz"}, "'good', 'bad'"),
        ({"text_column": "good", "label_column": "topics"}, "'topic'"),
    ]:
        with pytest.raises(ValueError, match=f"one of {first}.*and 4 more"):
            read(lines, **options)


@pytest.mark.parametrize("header", ["Question,Answer", "Frage,Antwort"])
def test_a_column_that_never_changes_is_not_the_texts(read, header):
    question = "What is the one thing that we could do to make the service better for you today?"
    assert read([header, *answered(question + ",{text}")], header_row=1).texts == ANSWERS


def test_a_few_questions_beside_their_short_answers(read):
    questions = ["What did you think of the app today?", "What did you think of our fees?"]
    rows = [f"R{i},{questions[i % 2]},{answer}" for i, answer in enumerate(["good", "bad"] * 2)]
    assert read(["who,Question,Answer", *rows]).texts == ["good", "bad", "good", "bad"]


def test_a_few_long_phrases_beside_varied_texts_are_queried(read):
    products = [f"the {size} blue kettle with a long lead and a lid" for size in ("big", "small")]
    rows = [f"{products[i % 2]},broke after {i} days" for i in range(8)]
    with pytest.raises(ValueError, match="`text_column`"):
        read(["product,remark", *rows])


BIBLIOGRAPHIES = {
    "a.ris": "TY  - JOUR\nAU  - A\nAU  - B\nTI  - {}\nAB  - Cells\nDNA - divide\nER  - \n",
    "b.ris": "Provider: a library\n\nTY - JOUR\nT1 - {}\nN2 - Cells DNA - divide\nER -",
    "c.ris": "TY  - JOUR\nTI  - {}\nAB\xa0\xa0–\xa0Cells DNA - divide\nER  -",
    "a.nbib": "PMID- 1\nTI  - {}\nAB  - Cells\n      DNA - divide\nFAU - A\n",
    "a.ciw": "FN Web of Science\nVR 1.0\nPT J\nTI {}\nID KEY\nAB Cells\n   DNA - divide\nER\n\nEF",
    "a.enw": "%0 Journal Article\n%T {}\n%X Cells DNA - divide\n",
    "refworks.txt": "RT Journal Article\nT1 {}\nAB Cells DNA - divide\n",
    "ovid.txt": "<1>\nUI  - 1\nTI  - {}\nAB  - Cells DNA - divide\n",
    "dashes.txt": "TI- {}\nAU- A\nAB- Cells DNA - divide\n",
    "colons.txt": "TI: {}\nAU: A\nAB: Cells DNA - divide\n",
    "cochrane.txt": "Record #1 of 2\nID: CN-1\nTI: {}\nAB: Cells DNA - divide\n",
}


@pytest.mark.parametrize("name", BIBLIOGRAPHIES)
def test_a_bibliography_gives_a_document_for_each_record(read, name):
    records = [BIBLIOGRAPHIES[name].format(title) for title in ("Mice", "Yeast")]
    for corpus in (read(records, name), read(records, "export.txt")):
        assert corpus.texts == ["Mice\nCells DNA - divide", "Yeast\nCells DNA - divide"]
        assert "KEY" not in corpus.ids


def test_a_bibliographys_tags_are_columns(read):
    lines = ["PMID- 31", "TI  - Mice", "OT  - a", "OT  - b", "", "PMID- 32", "TI  - Yeast"]
    corpus = read(lines, "a.txt", label_column="OT")
    assert (corpus.ids, corpus.labels) == (["31", "32"], ["a; b", None])
    assert len(read(lines, "a.txt", separator="none")) == 6


@pytest.mark.parametrize(
    "lines",
    [
        ["TY - thanks a lot", "OK - will do", "RT Great news", "AB testing works"],
        ["RT Report is out", "AB testing works", "RT Good", "OK then", "RT Bad", "NO way"],
        ["Abstract: mice run", "Abstract: yeast grows", "Cells divide"],
    ],
)
def test_lines_that_only_begin_like_tags(read, lines):
    assert read(lines, "a.txt").texts == lines


def test_bibliographies_that_are_refused(read, tmp_path):
    read([BIBLIOGRAPHIES["a.ris"]] * 2, "a.txt")
    with pytest.raises(ValueError, match=r"a\.txt is a bibliography"):
        read_texts(tmp_path)
    with pytest.raises(ValueError, match=r"BibTeX.*RIS"):
        read(["@article{key,", "  title = {Mice}", "}"], "a.txt")
    with pytest.raises(ValueError, match=r"is a bibliography.*RIS"):
        read(["Title: Mice", "Abstract: They run", ""] * 2, "a.txt")


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array(read, indent):
    records = [{"text": "a", "label": "x"}, {"text": "b"}]
    for whole in (records, {"count": 2, "results": records}):
        corpus = read([json.dumps(whole, indent=indent)], "a.json")
        assert (corpus.texts, corpus.labels) == (["a", "b"], ["x", None])
    assert read([json.dumps(["a", "b"], indent=indent)], "a.json").texts == ["a", "b"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (['{"text": {"0": "a", "1": "b"}}'], 'orient="records"'),
        (["[", '{"text": "a"},', '{"text": b}', "]"], "line 3, is not JSON"),
    ],
)
def test_json_that_is_no_table(read, lines, cause):
    with pytest.raises(ValueError, match=cause):
        read(lines, "a.json")
