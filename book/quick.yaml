# A small run of both protocols: make book PARAMS=book/quick.yaml
# Copy this file to start your own. What it does not name keeps its default.
paper_a:
  alphas: [0, 0.6, 1]
  n_sets: 4
  ks: [10, 100]
  lams: [1, 0.01]
  n_topics: 25
  lda_runs: 1
  lda_iterations: 100
paper_b:
  n_link_sets: 15
  n_runs: 20
