import pickle
import textwrap

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ssl_lib
from ssl_lib import ConstrainedClustering, GraphClassifier, TextEncoder, suggest_labels
from ssl_lib.datasets.corpora import CORPORA
from ssl_lib.datasets.download import locate

SIGNATURES = [
    "Kind regards,\nThe accounts team\nExample Trading Ltd | Phone: +44 20 7946 0958",
    "Sent from my phone",
    "This email and any attachments are confidential and meant only for the addressee. If it "
    "has reached you in error, please tell the sender and delete it.",
    "Thanks,\nFinance department\nwww.example.org",
    "Please think of the environment before printing this. Registered company number 01234567.",
    "Best wishes\nCustomer relations\nGet our app for your tablet",
]
WRAPPERS = [
    '<div class="mail" style="font-family: arial">{}</div>',
    "<html><head><style>p {{color: red}}</style></head><body><p>{}</p></body></html>",
    '<table><tr><td><span lang="en">{}</span></td></tr></table>',
]


def signed(text, rng):
    return f"{text}\n\n{rng.choice(SIGNATURES)}"


def on_one_line(text, rng):
    return " ".join(signed(text, rng).split())


def in_html(text, rng):
    return rng.choice(WRAPPERS).format(signed(text, rng).replace("\n", "<br>"))


def greeted(text, rng):
    return f"{rng.choice(['Hi team,', 'Dear support,', 'Good morning'])}\n{signed(text, rng)}"


def with_reply(text, rng):
    return (
        f"{text}\n\nOn {rng.choice(['Mon', 'Tue', 'Friday'])}, {rng.integers(1, 29)} "
        f"{rng.choice(['Jan', 'Feb', 'March', 'May'])} at {rng.integers(24)}:15, Support wrote:\n"
        f"> Dear {rng.choice(['Ann', 'Bob', 'Eve', 'Jun'])} {rng.choice(['Wu', 'Roy', 'Fox'])},\n"
        f"> Thank you for contacting us. Your request #{rng.integers(9999)} has been received,\n"
        "> and an agent will reply within two working days."
    )


def rewrapped(text, rng):
    return f"{text}\n{textwrap.fill(SIGNATURES[2], rng.integers(30, 80))}"


FORMS = [signed, on_one_line, rewrapped, in_html, greeted, with_reply]


def spoilt(texts, form):
    rng = np.random.default_rng(0)
    return [form(text, rng) if rng.random() < 0.75 else text for text in texts]


@pytest.fixture(scope="module")
def tickets():
    try:
        for source in CORPORA["banking77"][1]:
            locate(source, download=False)
    except ssl_lib.CorpusUnavailableError:
        pytest.skip("The tests on signed tickets need banking77 in SSL_LIB_DATA")
    corpus = ssl_lib.load_corpus("banking77")
    classes = np.unique([labels[0] for labels in corpus.labels], return_inverse=True)[1]
    rows = np.concatenate([np.flatnonzero(classes == c)[:100] for c in range(5, 77, 12)])
    return [corpus.texts[row] for row in rows], classes[rows]


def scores(texts, truth, reveal, **options):
    X = TextEncoder(**options).fit_transform(texts)
    labels = GraphClassifier().fit(X, reveal(truth, suggest_labels(X, 20))).transduction_
    return np.mean(labels == truth), ssl_lib.nmi(truth, ConstrainedClustering(6).fit_predict(X))


@pytest.mark.parametrize("form", FORMS)
def test_tickets_score_as_clean_ones_do(tickets, reveal, form):
    texts, truth = tickets
    clean = scores(texts, truth, reveal)
    accuracy, nmi = scores(spoilt(texts, form), truth, reveal)
    assert accuracy > clean[0] - 0.03
    assert nmi > clean[1] - 0.05


def test_kept_signatures_do_the_harm(tickets, reveal):
    assert scores(spoilt(tickets[0], signed), tickets[1], reveal, keep_boilerplate=True)[1] < 0.4


@pytest.mark.parametrize("form", [signed, rewrapped, in_html, greeted, with_reply])
def test_a_text_keeps_its_vector_in_fit_and_later(news, form):
    texts, encoder = news[0], TextEncoder()
    X = encoder.fit_transform(spoilt(texts, form))
    assert (X * encoder.transform(texts)).sum(axis=1).min() > 0.99
    later = pickle.loads(pickle.dumps(encoder)).transform(spoilt(texts, form)[:3])
    assert_allclose(later.toarray(), X[:3].toarray())


def test_what_was_set_aside_is_counted_and_quoted(news):
    texts = spoilt(news[0], signed)
    expected = {" ".join(s.split()): sum(text.endswith(s) for text in texts) for s in SIGNATURES}
    assert TextEncoder().fit(texts).boilerplate_ == expected
    assert TextEncoder().fit(news[0]).boilerplate_ == {}
    assert TextEncoder(keep_boilerplate=True).fit(texts).boilerplate_ == {}


def test_a_signature_alone_is_empty_but_still_tells_two_texts_apart(news):
    encoder = TextEncoder().fit(spoilt(news[0], signed))
    assert encoder.transform(SIGNATURES).nnz == 0
    X = encoder.transform([f"{news[0][0]}\n{signature}" for signature in SIGNATURES])
    assert len(ssl_lib.build_graph(X).first_rows) == len(SIGNATURES)


def test_a_one_word_answer_stays_even_where_that_word_is_a_closing_line(news):
    encoder = TextEncoder()
    X = encoder.fit_transform(["Fine", *spoilt(news[0], lambda text, _: f"{text}\nFine")])
    assert list(encoder.boilerplate_) == ["Fine"]
    assert X[[0]].nnz


def test_the_word_that_varies_in_a_standard_message_stays(news):
    message = "{}\nThe server could not finish your request and gave the code {}"
    texts = [message.format(t, ["red", "blue", "green"][i % 3]) for i, t in enumerate(news[0])]
    assert TextEncoder().fit(texts).boilerplate_ == {message[3:-3]: len(texts)}


@pytest.mark.parametrize("slot", ["from {town}", "with order {number}", "as {code}"])
def test_a_template_is_not_boilerplate(rng, slot):
    sentences = ["My parcel has still not come after two whole weeks", "I want all my money back"]
    towns = ["Leeds", "York", "Bath", "Hull", "Derby", "Ely"]
    texts = []
    for number in range(200):
        code = "".join(rng.choice(list("abcdefgh"), 8))
        filled = slot.format(town=rng.choice(towns), number=number, code=code)
        texts.append(f"{rng.choice(sentences)}\nI write {filled}")
    assert TextEncoder().fit(texts).boilerplate_ == {}


def test_a_line_that_goes_with_the_subject_stays(tickets):
    texts, truth = tickets
    subjects = dict(zip(np.unique(truth), "ABCDEF", strict=True))
    texts = [f"Queue {subjects[c]}\n{text}" for text, c in zip(texts, truth, strict=True)]
    assert len(TextEncoder().fit(texts).boilerplate_) <= 1


@pytest.mark.parametrize(
    "placeholder", ["[No abstract available]", "No abstract", "Not available.", "[deleted]"]
)
def test_a_placeholder_gets_no_label_and_no_cluster(news, reveal, placeholder):
    texts, _, truth = news
    encoder = TextEncoder()
    X = encoder.fit_transform([*texts, "No oil is available", *[placeholder] * 30])
    y = [*reveal(truth, np.arange(20)), *[None] * 31]
    assert encoder.boilerplate_ == {placeholder: 30}
    assert set(GraphClassifier().fit(X, y).transduction_[-30:]) == {None}
    assert set(ConstrainedClustering(6).fit_predict(X)[-30:]) == {-1}


def test_short_answers_among_long_ones_are_no_placeholders(news):
    answers = ["no", "No.", "none", "nothing", "n/a", "not good", "Cancel my subscription"]
    assert TextEncoder().fit([*news[0], *answers * 10]).boilerplate_ == {}
