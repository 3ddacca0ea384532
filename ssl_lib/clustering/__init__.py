"""The default clustering, `ConstrainedClustering`, and the choice of pairs to ask about.

A fit takes these steps, each in the file of that name:

1. `factor_graph` turns the links into variables, and factors between them.
2. `cluster_count` proposes a number of clusters, if none was given.
3. `k_means` gives the starts of many runs.
4. `mean_field` improves each run, while `belief_propagation` brings in the links.
5. `consensus` weighs the runs and merges them.
6. `assignment` gives each row one cluster, and `graph_colouring` honours every cannot-link.

`suggest_pairs`, in `active_learning`, hands the consensus to `pair_selection`.
"""
