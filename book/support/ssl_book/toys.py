"""A case small enough to work by hand."""

import numpy as np

# Each headline shares words only with the one before and the one after, so their graph is a path.
HEADLINES = (
    "The wheat harvest",
    "Wheat and corn harvests",
    "Corn exports",
    "Exporting oil",
    "Oil and petrol prices",
    "The price of petrol",
)
POSITIONS = np.array([[0, 0], [1, 0.7], [2, 0], [3, 0.7], [4, 0], [5, 0.7]])
