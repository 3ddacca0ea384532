"""The constants of the default clustering that its ablation varies."""

from dataclasses import dataclass

import numpy as np

from ssl_lib._utils.validation import check_count
from ssl_lib.clustering.checks import check_number


@dataclass(frozen=True)
class Hyperparameters:
    """`ConstrainedClustering` takes each as a keyword, and says what it means."""

    n_init: int = 24
    agglomerative_starts: bool = True
    global_weight: float = 0.3
    balance: float = 0.4
    link_spread: float = 2.0
    likelihood_power: float = 0.3

    def check(self) -> None:
        """Raise a ValueError that names the first one out of its range."""
        check_count(self.n_init, "n_init")
        if not isinstance(self.agglomerative_starts, bool | np.bool_):
            raise ValueError(
                f"agglomerative_starts must be True or False, not {self.agglomerative_starts!r}"
            )
        check_number(self.global_weight, "global_weight", most=100)
        check_number(self.balance, "balance", most=1)
        check_number(self.link_spread, "link_spread", most=100)
        check_number(self.likelihood_power, "likelihood_power", most=1)


DEFAULTS = Hyperparameters()
