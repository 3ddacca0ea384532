# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Label your texts
#
# 1. Set `texts` below to your file, and run all the cells.
# 2. Answer the questions at the bottom, or fill in the sheet that the run names.
# 3. Run all the cells again. You get your table back with a label for every row, a report, and more
#    questions.
#
# If you already have a list of classes, set `codebook` too. The first run then labels every row.
#
# Stop when a round finds no new class and the labels are good enough. To learn how good they are,
# set `audit`. Your file is never changed, and your texts never leave your computer. The first run
# on English texts downloads a small sentence model (24 MB); offline, it uses words alone.

# %% tags=["parameters"]
texts = None  # such as "tickets.xlsx", or a folder of text files; by default, a synthetic sample
codebook = None  # your classes, if you know them: a file such as "classes.csv", or a list of names
n_questions = 20  # texts on each new sheet
audit = 0  # the size of a random sample on which to measure accuracy; 50 is a good start
new_texts = None  # a later file, to be labelled by the answers about `texts`
label_column = None  # labels that you already have; by default the column called label, if any
label_separator = None  # between several labels of one text; by default a semicolon
missing_labels = None  # those that mean no label, such as "NA; -1"; "" if every one is a class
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
new_sheet = None  # of the workbook `new_texts`
header_row = None  # counted from 1; 0 if there is none

# %%
from IPython import get_ipython

from ssl_lib.your_texts.label import label_round
from ssl_lib.your_texts.settings import LabelJob
from ssl_lib.your_texts.widget import Questionnaire

get_ipython().InteractiveTB.set_mode("Minimal")  # an error shows just its message
outcome = label_round(LabelJob.from_notebook(globals()))
print(outcome)

# %% [markdown]
# ## Questions
#
# Type a label and press Enter, or click one that you have used. *Other* is for a text in none of
# your classes, and *Skip* for one that you never want to see again. Each answer is saved to the
# sheet at once, so close the sheet in any spreadsheet first.

# %%
Questionnaire(outcome)
