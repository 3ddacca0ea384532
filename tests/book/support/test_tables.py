from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from ssl_book.tables import SpotCheck, read_table, write_table

TABLE = pd.DataFrame({"category": ["NA", "b"], "alpha": [np.nan, 0.1], "documents": ["007", "8"]})
CHECK = SpotCheck({}, ["category"], {})


def test_a_table_comes_back_with_its_run(settings):
    chosen = settings("paper_a", seed=7)
    write_table(TABLE, chosen, CHECK)
    table, run = read_table(chosen.output)
    assert_frame_equal(table, TABLE, check_dtype=False)
    assert run["parameters"]["seed"] == 7
    assert run["versions"]["numpy"] == np.__version__
    assert str(chosen.output.parent) not in str(run)


def test_a_killed_write_never_pairs_the_old_table_with_the_new_run(settings, monkeypatch):
    chosen = settings("paper_a")
    write_table(TABLE, chosen, CHECK)

    def killed(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", killed)
    with pytest.raises(KeyboardInterrupt):
        write_table(TABLE, settings("paper_a", seed=1, output=chosen.output), CHECK)
    with pytest.raises(FileNotFoundError):
        read_table(chosen.output)


def test_only_a_csv_name_is_taken_so_that_the_description_cannot_replace_the_table(settings):
    with pytest.raises(ValueError, match=r"\.csv"):
        settings("paper_a", output="table.json")
