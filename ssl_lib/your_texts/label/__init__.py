"""A round of labelling.

round.py           the steps, in order
answers.py         the labels in the file, on the sheets and in the names of clusters
codebook.py        the classes that the person starts with, and their descriptions
missing_labels.py  cells such as NA, which may or may not be a class
classifier.py      labels for the other documents, and two warnings
audit.py           accuracy and class sizes, from a random sample
unseen_classes.py  the share of documents in classes with no example
questions.py       what the next sheets ask
columns.py         the columns added to the person's table
report.py          what the person is told
"""

from ssl_lib.your_texts.label.round import label_round

__all__ = ["label_round"]
