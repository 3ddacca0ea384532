"""The folder that holds the sheets and the results for one set of texts.

state.py      label.json and cluster.json: what a round remembers for the next
ownership.py  refusing a folder that belongs to other texts
results.py    writing all of a round's files, or none
"""
