"""The sheets in a work folder's `answers`. A round adds new ones, and never changes one.

kinds.py     the four kinds of sheet, and their columns
reading.py   the rows of all the sheets
writing.py   the next sheet
editing.py   saving one answer, for the widget
new_rows.py  which of the file's rows each sheet could have asked about
errors.py    refusing answers that cannot stand
"""
