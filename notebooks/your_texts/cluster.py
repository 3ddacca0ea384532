# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Cluster your texts
#
# 1. Set `texts` below to your file, and run all the cells. You get your table back with a cluster
#    for every row, and a report.
# 2. Answer the questions at the bottom, or fill in the sheet of pairs that the run names.
# 3. Run all the cells again, for better clusters and more questions.
#
# With many clusters, it is quicker to fill in the sheet of names. Two clusters with one name are
# merged, and the label notebook starts from those names. Your file is never changed, and your
# texts never leave your computer. The first run on English texts downloads a small sentence model
# (24 MB); offline, it uses words alone.

# %% tags=["parameters"]
texts = None  # such as "tickets.xlsx", or a folder of text files; by default, a synthetic sample
n_questions = 20  # pairs on each new sheet
n_clusters = None  # before you merge any; by default the last round's count, or else a proposal
error_rate = 0  # the share of your answers that may be wrong, such as 0.1; at 0, each is honoured
folder = None  # for the sheets and results; by default beside the texts, as tickets_work
text_column = None  # by default the one called text, or else the one with clearly the most words
id_column = None  # by default the one called id; with none, the rows are numbered
table_format = "xlsx"  # or "csv"
model = "auto"  # words, with a sentence model for new work in English; or "words", "blend", a name
keep_boilerplate = False  # True if signatures and other repeated passages are to count

# If the file cannot be read, the error says which of these to set.
encoding = "utf-8"  # of the file, such as "cp1252"
separator = None  # between cells: one character, "tab", or "none" for a text on each line
quoted = None  # False if quotes are only part of the text; True if they enclose cells
sheet = None  # of a workbook
header_row = None  # counted from 1; 0 if there is none

# %%
from IPython import get_ipython

from ssl_lib.your_texts.cluster import cluster_round
from ssl_lib.your_texts.settings import ClusterJob
from ssl_lib.your_texts.widget import Questionnaire

get_ipython().InteractiveTB.set_mode("Minimal")  # an error shows just its message
outcome = cluster_round(ClusterJob.from_notebook(globals()))
print(outcome)

# %% [markdown]
# ## Questions
#
# Do the two texts belong in one group? Click an answer, or type `s` or `d` and press Enter. Each
# answer is saved to the sheet at once, so close the sheet in any spreadsheet first.

# %%
Questionnaire(outcome)
