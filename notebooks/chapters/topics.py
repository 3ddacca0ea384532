# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Topics and the blend
#
# One story says "crude" and another "petroleum". A reader knows that both are about oil; their
# cosine does not. Can a corpus teach us which words belong together, with no labels at all?
#
# By the end of this chapter you will be able to fit a topic model by Gibbs sampling, choose its
# number of topics, and blend topics with words as in eq. 1 and 2 of paper A
# {cite:p}`eriguchi`.

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from numpy.testing import assert_allclose

import ssl_lib
from ssl_book.claims import estimate
from ssl_book.pages import results
from ssl_book.plots import COLORS, draw_matrix, say, show, show_table, subplots
from ssl_book.toys import HEADLINES

# %% [markdown]
# ## Six headlines, two topics
#
# A *topic* is a probability distribution over words, and a document is a mixture of topics. For
# our headlines we can guess the mixtures ourselves. The outer ones are purely about grain or oil,
# and the middle two, which share "export", are a little of each.

# %%
theta = np.array([[1, 0], [1, 0], [0.75, 0.25], [0.25, 0.75], [0, 1], [0, 1]])

# %% tags=["hide-input"]
figure, ax = subplots(height=2.2)
pd.DataFrame(theta, HEADLINES, ["grain", "oil"]).plot.barh(
    stacked=True, width=0.8, ax=ax
)
ax.set(xlabel="share of the headline", xlim=(0, 1))
ax.invert_yaxis()
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
show(
    figure,
    "Each headline as a mixture of two topics. The first and the third share no word, yet their "
    "mixtures are nearly the same.",
)

# %% [markdown]
# ## Comparing two mixtures
#
# The entropy of a distribution $p$ is $\mathcal H(p) = -\sum_t p_t \log_2 p_t$, with
# $0 \log 0 = 0$. It measures in bits how uncertain a draw from $p$ is.
#
# Toss a coin to choose one of two documents, with mixtures $p$ and $q$, and draw a topic from the
# one chosen. Someone who has not seen the coin faces the mixture $(p + q)/2$. Someone who has seen
# it faces $p$ or $q$. The difference in their uncertainty is the *Jensen–Shannon divergence*:
#
# $$
# D_{JS}(p, q) = \mathcal H\!\left(\frac{p + q}{2}\right) - \frac{\mathcal H(p) + \mathcal H(q)}{2}.
# $$
#
# If $p = q$, the coin tells nothing about the topic, and the divergence is 0. If they share no
# topic, the topic gives the coin away, and the divergence is the coin's whole entropy: one bit. So
# subtracting it from 1 gives a similarity between 0 and 1,
#
# $$
# \mathrm{sim}_{JS}(p, q) = 1 - D_{JS}(p, q). \tag{2}
# $$
#
# For headlines 0 and 2, $p = (1, 0)$ and $q = (\tfrac34, \tfrac14)$. Their entropies are 0 and
# 0.811, and that of $(\tfrac78, \tfrac18)$ is 0.544. The divergence is $0.544 - 0.406 = 0.138$ and
# the similarity 0.862, where the cosine was 0.
#
# Topics see past the choice of words, but cannot tell apart two stories on one subject. With
# $\theta_i$ for the mixture of document $i$, the paper therefore takes a weighted mean of the two
# similarities, with $0 \le \alpha \le 1$:
#
# $$
# \mathrm{sim}(i, j) = \alpha \, \mathrm{sim}_{JS}(\theta_i, \theta_j)
#   + (1 - \alpha) \, \mathrm{sim}_{\cos}(i, j). \tag{1}
# $$
#
# :::{admonition} Our reading
# The paper does not give the base of the logarithm. We take 2, so that both halves of the blend run
# from 0 to 1. With base $e$, no topic similarity would fall below $1 - \ln 2 \approx 0.31$.
# {doc}`paper_a` tries both.
# :::
#
# ## In NumPy


# %%
def entropy(p):
    return -sum(share * np.log2(share) for share in p if share > 0)


def sim_js(p, q):
    return 1 - (entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2)


X, _ = ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))
cosine = (X @ X.T).toarray()
latent = np.array([[sim_js(p, q) for q in theta] for p in theta])

alpha = 0.6
blended = alpha * latent + (1 - alpha) * cosine
assert_allclose(ssl_lib.blend_similarity(X, theta, alpha), blended, atol=1e-12)
assert round(latent[0, 2], 3) == 0.862

# %% [markdown]
# ## Learning the topics
#
# Nobody hands us the mixtures of a real corpus. *Latent Dirichlet allocation*, or LDA
# {cite:p}`blei`, finds them by supposing that the corpus was written as follows, with $T$ topics
# and $m$ distinct stems.
#
# 1. Each topic $t$ draws its distribution over words, $\phi_t$, from a Dirichlet distribution with
#    parameter $b$. A Dirichlet is a distribution over distributions; with a small parameter it
#    favours those that put most of their weight on a few outcomes.
# 2. Each document $i$ draws its mixture $\theta_i$ from a Dirichlet with parameter $a$.
# 3. Each word of the document draws a topic from $\theta_i$, and then a stem from that topic.
#
# We see the stems, and want the topic behind each. One fact about the Dirichlet is enough: after
# $N$ draws from a distribution over $T$ outcomes, of which $N_t$ gave outcome $t$, the chance that
# the next draw gives $t$ is $(N_t + a) / (N + Ta)$. The prior acts as $a$ imaginary draws of each
# outcome.
#
# Now suppose that we knew the topic of every word but one, a stem $w$ in document $i$. Among the
# others, let $N_{it}$ count the words of document $i$ in topic $t$, and $M_{tw}$ the times that
# stem $w$ is in topic $t$; a dot stands for a sum. By Bayes' rule, the chance that our word is in
# topic $t$ is proportional to the chance that the document picks $t$, times the chance that $t$
# picks $w$. Apply the fact to each, with $m$ outcomes in place of $T$ for the second:
#
# $$
# \Pr(t \mid \text{the rest}) \;\propto\;
#   \frac{N_{it} + a}{N_{i\cdot} + Ta} \cdot \frac{M_{tw} + b}{M_{t\cdot} + m b}.
# $$
#
# *Gibbs sampling* starts from random topics and sweeps through the corpus, drawing each word's
# topic anew from this distribution. After enough sweeps, the first fraction is our estimate of
# $\theta_{it}$ and the second of $\phi_{tw}$.


# %%
def gibbs(tokens, T, a=0.1, b=0.01, sweeps=200, seed=0):
    rng = np.random.default_rng(seed)
    document = np.repeat(range(len(tokens)), [len(words) for words in tokens])
    stems, stem = np.unique(np.concatenate(tokens), return_inverse=True)
    topic = rng.integers(T, size=len(stem))
    N, M = np.zeros((len(tokens), T)), np.zeros((T, len(stems)))
    np.add.at(N, (document, topic), 1)
    np.add.at(M, (topic, stem), 1)
    for _ in range(sweeps):
        for n, (i, w) in enumerate(zip(document, stem, strict=True)):
            N[i, topic[n]] -= 1  # forget this word's topic
            M[topic[n], w] -= 1
            chance = (N[i] + a) * (M[:, w] + b) / (M.sum(axis=1) + len(stems) * b)
            topic[n] = rng.choice(T, p=chance / chance.sum())
            N[i, topic[n]] += 1
            M[topic[n], w] += 1
    return (N + a) / (N + a).sum(axis=1, keepdims=True)


# %% [markdown]
# The library calls a compiled sampler, tomotopy. Two samplers draw different random numbers and
# may number their topics differently, so we compare them on a corpus with only one sensible
# answer, and by the similarities that they give.

# %%
clear = [["wheat", "corn", "harvest"] * 3] * 3 + [["oil", "petrol", "price"] * 3] * 3
ours, library = gibbs(clear, 2), ssl_lib.fit_topics(clear, 2).topics
assert_allclose(ours @ ours.T, library @ library.T, atol=0.15)

# %% [markdown]
# ## The topics of the sample
#
# The sample was written on six categories. LDA is told only their number.

# %%
sample = ssl_lib.load_sample()
tokens = ssl_lib.tokenize(sample.texts)
X, _ = ssl_lib.tfidf(tokens)
model = ssl_lib.fit_topics(tokens, n_topics=6)

# %% tags=["hide-input"]
likeliest = [
    " ".join(model.vocabulary[w] for w in np.argsort(-phi)[:7]) for phi in model.words
]
typical = [sample.texts[i].partition(". ")[0] for i in model.topics.argmax(axis=0)]
show_table(
    pd.DataFrame({"likeliest stems": likeliest, "most typical headline": typical})
)

single = [i for i, labels in enumerate(sample.labels) if len(labels) == 1]
category = np.array([sample.labels[i][0] for i in single])
figure, axes = subplots(1, 3, height=2.9)
for ax, alpha in zip(axes, [0, 0.3, 1], strict=True):
    S = ssl_lib.blend_similarity(X[single], model.topics[single], alpha)
    draw_matrix(ax, S, category, f"α = {alpha}", vmin=0, vmax=1, cbar=False)
    ax.tick_params(labelleft=alpha == 0)
figure.colorbar(ax.collections[0], ax=axes, shrink=0.6)
show(
    figure,
    "The blend on the sample, on one colour scale. Words alone give faint blocks on a clean "
    "ground. Topics fill the blocks in, and also darken the ground between them.",
)

# %% [markdown]
# Compare the topics with the categories. LDA looks for words that occur together, and knows nothing
# of our purpose. Company results and takeovers use much the same words, so it may well merge those
# two, and spend a topic on leftovers.
#
# ## How many topics?
#
# A good model is not surprised by text that it has never seen. If it gives the $N$ words of some
# held-out documents the probabilities $p_1, \dots, p_N$, its *perplexity* is
#
# $$
# \exp\left(-\frac1N \sum_{w=1}^{N} \ln p_w\right).
# $$
#
# A perplexity of 500 means that it is as unsure of each word as if it were choosing evenly among
# 500. A new document needs a mixture before we can score it, and scoring the same words that gave
# the mixture would reward any extra topic. So we estimate the mixture from every second word, and
# score the words between.
#
# :::{admonition} Our reading
# The paper chooses the number of topics by perplexity, over ten runs, but gives neither that
# number, nor its priors, nor the stories that it fitted. We fit the training stories with
# $a = 0.1$ and $b = 0.01$, on the stems that occur in at least two of them, and hold some stories
# out for the perplexity. {doc}`paper_a` tries other choices.
# :::

# %% tags=["remove-input"]
sweep, parameters = results("perplexity")

# %% tags=["hide-input"]
by_run = sweep.pivot(index="run", columns="n_topics", values="perplexity")
best, *others = by_run.mean().sort_values().index

figure, ax = subplots(height=2.8)
sns.lineplot(sweep, x="n_topics", y="perplexity", errorbar="sd", marker="o", ax=ax)
ax.axvline(best, color=COLORS[1], linestyle=":")
ax.set(xlabel="number of topics", ylabel="held-out perplexity")
show(
    figure,
    f"Held-out perplexity against the number of topics: the mean of {len(by_run)} runs, with one "
    "standard deviation. The dotted line marks the lowest.",
)
say(
    f"The perplexity is lowest at **{best} topics**, where it is {by_run[best].mean():.0f}."
)
if others:
    say(
        f"With {others[0]} topics it is higher by {estimate(by_run[others[0]] - by_run[best]):.1f} "
        "(the mean and {ref}`95% interval <intervals>`, over runs on the same stories)."
    )

# %% [markdown]
# ## Where it breaks
#
# The two halves of the blend have the same range, but not the same spread. And one half is random:
# another seed gives other topics.

# %%
pairs = np.triu_indices(len(sample), 1)
again = ssl_lib.fit_topics(tokens, n_topics=6, random_state=1)
halves = pd.DataFrame(
    {
        "cosine": ssl_lib.blend_similarity(X, model.topics, 0)[pairs],
        "topics": ssl_lib.blend_similarity(X, model.topics, 1)[pairs],
        "topics, another seed": ssl_lib.blend_similarity(X, again.topics, 1)[pairs],
    }
)
summary = halves.agg(["mean", "std"]).T
summary["correlation with topics"] = halves.corr()["topics"]
show_table(summary)

# %% [markdown]
# Topic similarities vary several times as much as cosines do, so $\alpha = 0.5$ is far from an even
# mix: the topics take over long before that. Against the randomness, the paper averages its scores
# over five fits.
#
# ## Exercises
#
# **1. By hand.** Find the topic similarity of $p = (\tfrac12, \tfrac12, 0)$ and
# $q = (0, \tfrac12, \tfrac12)$.
#
# :::{dropdown} Solution
# Each has an entropy of 1 bit. Their mean is $(\tfrac14, \tfrac12, \tfrac14)$, with 1.5 bits. So
# the divergence is $0.5$, and so is the similarity: half of the time, the topic drawn gives the
# coin away.
# :::
#
# **2. In code.** Set `even` to the $\alpha$ at which the two terms of eq. 1 have the same standard
# deviation over the sample's pairs.

# %% tags=["solution"]
even = halves["cosine"].std() / (halves["cosine"].std() + halves["topics"].std())
print(f"The halves weigh the same at α = {even:.2f}")

# %% tags=["check"]
terms = (even * halves["topics"]).std(), ((1 - even) * halves["cosine"]).std()
assert np.isclose(*terms), (
    f"The topics' term has spread {terms[0]:.3f}, the words' {terms[1]:.3f}."
)

# %% [markdown]
# **3. To explore.** Fit the sample with `topic_prior=5`, and draw the three matrices again. What
# becomes of the blocks, and why are short documents affected most?
#
# :::{dropdown} What to look for
# The prior adds $5T$ imaginary words to every document, spread evenly over the topics. That is
# about as many as these texts have of their own. Every mixture moves toward the even one, and every
# topic similarity toward 1.
# :::
