# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Embeddings as the latent half of eq. 1
#
# "Crude output rises" and "Petroleum production climbs" say the same thing, and share no word.
# Paper A joins such texts through their topics. But topics are learned from the corpus, and a few
# hundred one-line texts are too little to learn that crude is petroleum. Can that knowledge come
# from elsewhere?
#
# By the end of this chapter you will be able to say what a sentence model computes, write eq. 1 as
# a product of two vectors, and recognise the texts on which an embedding misleads.
#
# The model's outputs for this page are stored with the book, so nothing is downloaded here.

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize

import ssl_lib
from ssl_book.embedded import NEWS, TRAPS, sample_texts, stored
from ssl_book.plots import say, show, show_table, subplots

model = stored()

# %% [markdown]
# ## Six headlines
#
# They form three pairs: oil, interest rates and floods. A *sentence model* is a neural network that
# turns a text into a short, dense vector of length 1, its *embedding*. Here is the cosine of every
# two headlines, by their words and by their embeddings.

# %%
words = ssl_lib.TextEncoder().fit_transform(NEWS).toarray()
embeddings = normalize(model["news"])
cosines = {"words": words @ words.T, "embeddings": embeddings @ embeddings.T}

# %% tags=["hide-input"]
figure, axes = subplots(1, 2, height=2.9, sharey=True)
for ax, (name, S) in zip(axes, cosines.items(), strict=True):
    sns.heatmap(
        S,
        mask=np.eye(6, dtype=bool),
        annot=True,
        fmt=".2f",
        cmap="mako_r",
        vmin=0,
        vmax=0.7,
        cbar=False,
        yticklabels=[f"{text}  {row}" for row, text in enumerate(NEWS)],
        ax=ax,
    )
    for start in (0, 2, 4):
        x, y = start + np.array([[0, 2, 2, 0, 0], [0, 0, 2, 2, 0]])
        ax.plot(x, y, color="black", linewidth=1, clip_on=False)
    ax.set(title=name, xlabel="headline")
    ax.tick_params(length=0)
show(
    figure,
    "Cosines of six headlines, with a box round each true pair. The words link only the wrong "
    "headlines, through “rises” and “bank”. The embeddings link every true pair, though the "
    "shared words still pull strangers together.",
)

# %% [markdown]
# ## What the model computes
#
# Ours is all-MiniLM-L6-v2 {cite:p}`minilm_card`. It takes three steps.
#
# **Word pieces.** The text is put in lower case and cut into pieces from a fixed list. A common
# word is one piece. A rarer one is spelt from several, where `##` marks a piece that continues a
# word. So a word that the model has never seen can still be read. Two markers enclose the text.

# %% tags=["hide-input"]
pieces = [model[f"pieces {row}"].tolist() for row in range(6)]
show_table(pd.DataFrame({"pieces": [" · ".join(each) for each in pieces]}, NEWS))

# %% [markdown]
# **A vector for each piece, in its context.** Each piece starts as a row of a learned table,
# plus a vector for its position. Six *transformer* layers follow. In each, a piece takes in a
# weighted mean of what all the text's pieces hold, with weights that depend on the pieces
# themselves; that is *attention*. Call the results $v_1, \dots, v_m$. Unlike a column of tf-idf,
# one word can now have two vectors:

# %%
vectors = [model[f"piece vectors {row}"] for row in range(6)]
banks = normalize([vectors[row][pieces[row].index("bank")] for row in (2, 4)])
say(f"The lender's “bank” and the river's have a cosine of {banks[0] @ banks[1]:.2f}.")

# %% [markdown]
# **Mean pooling.** The embedding is the mean of those vectors, scaled to length 1:
#
# $$
# e = \frac{\bar v}{\lVert \bar v \rVert}, \qquad \bar v = \frac1m \sum_{t=1}^m v_t .
# $$

# %%
pooled = normalize([each.mean(axis=0) for each in vectors])
assert_allclose(pooled, embeddings, atol=1e-3)  # as TextEncoder gave them
pooled.shape

# %% [markdown]
# Nothing in these steps makes a cosine mean anything. The training does. The model was given over a
# billion pairs of texts that belong together, such as a question and its answer. For each text in a
# batch, it had to pick out the true partner by a softmax over the cosines. That is *contrastive
# learning*: it raises the cosine of texts that go together, and lowers the rest. We do no training
# of our own, and only read the result.
#
# ## Eq. 1 as one vector
#
# Eq. 1 of {doc}`topics` is a weighted mean of a latent similarity and the words' cosine. Let $w_i$
# be the tf-idf vector of document $i$, and put the cosine of the embeddings in the topics' place:
#
# $$
# \mathrm{sim}(i, j) = \alpha \; e_i \cdot e_j + (1 - \alpha) \; w_i \cdot w_j . \tag{1}
# $$
#
# With topics, eq. 1 needs a table of all $n^2$ pairs. Now both terms are dot products, and we can
# do without it. Write the two vectors end to end, each with a weight:
#
# $$
# x_i = \big[\, \sqrt{1 - \alpha} \; w_i, \;\; \sqrt{\alpha} \; e_i \,\big].
# $$
#
# A dot product is a sum over columns, so it splits into a sum over the words' columns and a sum
# over the embedding's. Each weight comes in twice, once from each document, which is why it is a
# root:
#
# $$
# x_i \cdot x_j
#   = \sqrt{1 - \alpha}^{\,2} \; w_i \cdot w_j + \sqrt{\alpha}^{\,2} \; e_i \cdot e_j
#   = \mathrm{sim}(i, j).
# $$
#
# With $j = i$ this gives $\lVert x_i \rVert^2 = (1 - \alpha) + \alpha = 1$. So eq. 1 is the
# *cosine* of the joined vectors, and any method that takes vectors can use it unchanged.
#
# ## In NumPy


# %%
def joined(words, embeddings, alpha):
    return np.hstack([np.sqrt(1 - alpha) * words, np.sqrt(alpha) * embeddings])


# %% [markdown]
# `TextEncoder(model="auto")` makes these rows. It takes $\alpha = 0.5 + 0.3 / (1 + (\ell / 60)^2)$,
# where the median text has $\ell$ words: short texts share few words, and so lean on the embedding.
# The products of its rows for the six headlines are stored too, and we check against them.

# %%
length = np.median([len(text.split()) for text in NEWS])
alpha = 0.5 + 0.3 / (1 + (length / 60) ** 2)
X = joined(words, embeddings, alpha)
equation_1 = alpha * cosines["embeddings"] + (1 - alpha) * cosines["words"]

assert_allclose(X @ X.T, equation_1, atol=1e-12)
assert_allclose(alpha, model["alpha"], atol=1e-3)
assert_allclose(X @ X.T, model["products"], atol=1e-3)
assert_allclose(ssl_lib.cosine_similarity(X), equation_1.clip(0), atol=1e-12)

# %% [markdown]
# Unlike the topics' similarity, a cosine of embeddings can be negative; a graph keeps no such edge.
# The negative entries also let `build_graph` tell the embedding's columns from the words'. It
# reduces each half to its own main directions, and joins the two again with the same weights.
#
# ## On the sample
#
# We give `GraphClassifier` one random text of each category, first with the headlines alone and
# then with the whole stories. At $\alpha = 0$ it has only words, and at $\alpha = 1$ only
# embeddings.

# %%
labels = ssl_lib.load_sample().labels
rows = [i for i, each in enumerate(labels) if len(each) == 1]
names, truth = np.unique([labels[i][0] for i in rows], return_inverse=True)
texts = {form: [every[i] for i in rows] for form, every in sample_texts().items()}
halves = {
    form: (
        ssl_lib.TextEncoder().fit_transform(texts[form]).toarray(),
        normalize(model[form][rows]),
    )
    for form in texts
}


def accuracies(X, n_draws=15):
    graph = ssl_lib.build_graph(X)
    for seed in range(n_draws):
        order = np.random.default_rng(seed).permutation(len(truth))
        picks = order[np.unique(truth[order], return_index=True)[1]]
        y = np.full(len(truth), -1)
        y[picks] = truth[picks]
        answers = ssl_lib.GraphClassifier().fit(X, y, graph=graph).transduction_
        yield np.mean((answers == truth)[y < 0])


# %% tags=["hide-input"]
trials = pd.DataFrame(
    [
        (form, weight, accuracy)
        for form in halves
        for weight in (0, 0.25, 0.5, 0.75, 1)
        for accuracy in accuracies(joined(*halves[form], weight))
    ],
    columns=["texts", "α", "accuracy"],
)
figure, ax = subplots(height=2.9)
sns.lineplot(trials, x="α", y="accuracy", hue="texts", errorbar="sd", marker="o", ax=ax)
ax.set(
    xlabel="α, the weight of the embedding", ylabel="accuracy on the unlabelled texts"
)
show(
    figure,
    "Accuracy from one label a category, with one standard deviation over 15 draws. Headlines "
    "gain most from the embedding; whole stories already share many words. The sample is "
    "synthetic, so this shows the mechanism, and is no evidence about real texts.",
)

# %% [markdown]
# Here are some headlines whose nearest neighbour by words is of another category, while the nearest
# by eq. 1 is of their own.

# %% tags=["hide-input"]
by_words, by_blend = (
    (X @ X.T - 2 * np.eye(len(X))).argmax(axis=1)
    for X in (halves["headlines"][0], joined(*halves["headlines"], alpha))
)
words_right, blend_right = truth[by_words] == truth, truth[by_blend] == truth
mended = np.flatnonzero(blend_right & ~words_right)
shown = mended[np.unique(truth[mended], return_index=True)[1]]
headlines = np.array(texts["headlines"])
neighbours = {
    "headline": headlines[shown],
    "nearest by words": headlines[by_words[shown]],
    "nearest by eq. 1": headlines[by_blend[shown]],
}
show_table(pd.DataFrame(neighbours, names[truth[shown]]))
say(
    f"Of {len(truth)} headlines, the blend mends {len(mended)} in this way, and spoils "
    f"{np.sum(words_right & ~blend_right)}."
)

# %% [markdown]
# ## Where it breaks
#
# The model learned which texts *go together*, which is not the same as which texts *agree*. Compare
# each pair below with the first, a true paraphrase.

# %% tags=["hide-input"]
traps = normalize(model["traps"])
trap_words = ssl_lib.TextEncoder().fit_transform(np.ravel(list(TRAPS.values())))
columns = {
    "texts": ["\n".join(pair) for pair in TRAPS.values()],
    "words": (trap_words[::2] * trap_words[1::2]).sum(axis=1),
    "embeddings": np.vecdot(traps[::2], traps[1::2]),
}
show_table(pd.DataFrame(columns, list(TRAPS)))

# %% [markdown]
# - **Small words and exact codes.** Texts that differ in a "not", in the order of two words or in
#   one digit are closer than the paraphrase. If that difference is the class, the embedding hides
#   it. The words' half keeps a column for each word and number, and in a short text for each pair
#   of words, which labels can then give weight to. That is the reason to blend, and not to replace.
# - **Other languages.** The model knows only English. It cuts German into fragments, and cannot
#   tell the pair with one subject from the pair with two. So `"auto"` uses words alone unless two
#   thirds of the texts are English. For another language, name a multilingual model.
# - **Long texts.** The model reads the first 256 pieces, and only the words' half sees the rest.
#   {doc}`../library` says what reading further gave.
# - **What it has already read.** The model was trained on public texts. A score on a public corpus
#   may be higher than you will get on private texts with their own jargon.
#
# ## Exercises
#
# **1. By hand.** Two texts have a cosine of 0 by words and 0.6 by embeddings. Two others have 0.5
# and 0.4. Above which $\alpha$ is the first pair the more similar? And if you joined the vectors
# with the weights $1 - \alpha$ and $\alpha$, with no roots, which weight in eq. 1 would
# $\alpha = 0.75$ give?
#
# :::{dropdown} Solution
# $0.6\alpha > 0.4\alpha + 0.5(1 - \alpha)$ when $\alpha > 5/7$. Without roots, the two terms have
# the weights $\alpha^2 = 9/16$ and $(1 - \alpha)^2 = 1/16$. The cosine divides by their sum, so the
# embedding's weight is 0.9.
# :::
#
# **2. In code.** All the stories are business news, so their embeddings share a direction that
# tells none of them apart. Set `centred` to the stories' embeddings less their mean, at length 1
# again. What happens to the mean cosine between stories of different categories?

# %% tags=["solution"]
plain = halves["stories"][1]
centred = normalize(plain - plain.mean(axis=0))
different = truth[:, None] != truth
for E in (plain, centred):
    print(f"{(E @ E.T)[different].mean():.2f}")

# %% tags=["check"]
assert np.allclose(np.linalg.norm(centred, axis=1), 1), "Scale each row to length 1."
offsets = halves["stories"][1] - halves["stories"][1].mean(axis=0)
assert np.allclose(centred, normalize(offsets), atol=1e-4), (
    "Subtract the mean of the rows, not each row's own mean."
)

# %% [markdown]
# **3. To explore.** Replace the embeddings of the headlines by random unit vectors, and draw the
# figure of accuracy again. How large must $\alpha$ be before a useless model does harm?
#
# :::{dropdown} What to look for
# Random unit vectors in $d$ dimensions have cosines of about $\pm 1/\sqrt d$. So the noise in eq. 1
# is about $\alpha / \sqrt d$, against $1 - \alpha$ times the words' cosine. Look first at the
# headlines that share hardly a word with any other: noise alone chooses their neighbours.
# :::
#
# ## Further reading
#
# - The model's card {cite:p}`minilm_card` lists the pairs on which it was trained, and shows mean
#   pooling in PyTorch.
# - The card of E5 {cite:p}`e5_card` describes a model that wants a *prompt* before each text, and
#   explains why all its cosines are high. `TextEncoder` takes it by name, and adds the prompt.
# - Paper A {cite:p}`eriguchi` has eq. 1 with topics, and {doc}`paper_a` measures what they add.
