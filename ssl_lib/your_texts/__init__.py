"""Labels or clusters for a person's own file, through sheets that they fill in.

A *round* reads the file and the answers so far. It writes the table back with more columns, a
report, and a new sheet of questions. Start at `label/round.py` or `cluster/round.py`.

    label/           a round of labelling
    cluster/         a round of clustering
    sheets/          the spreadsheets of questions, which hold every answer
    work_folder/     what a round remembers, and how its files are written
    settings.py      the notebooks' parameters
    documents.py     the file's rows, each known by a hash of its text
    vectors.py       the texts' vectors, from the encoder that the work folder keeps
    spelling.py      from what was typed in a cell to labels
    result_table.py  the person's table, with a round's columns added
    report.py        the HTML report, and what both rounds say in it
    document_map.py  the map of the documents in the report
    outcome.py       what a round returns
    widget.py        answering the questions in JupyterLab

The methods come from the public names of `ssl_lib`, as they would in any other program.
"""
