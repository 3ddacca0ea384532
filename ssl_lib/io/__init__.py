"""`read_texts`, and the formats of the files that people bring.

reading.py       `read_texts`: start here
table.py         the table that every reader returns

plain_files.py   CSV and TSV, one document a line, and folders of text files
excel.py         workbooks; excel_layout.py adds their formats, hidden columns and merged cells
json_files.py    JSON and JSON Lines
bibliography.py  RIS, MEDLINE and their kin

header.py        which row is the header
survey.py        the further rows of header in a survey's export
text_column.py   which column holds the texts
litter.py        files to pass over, such as .DS_Store

writing.py       a table as xlsx or CSV
cell_types.py    which cells of a CSV file are to be written as numbers and dates
"""
