format: jb-book
root: book/chapters/introduction
parts:
  - caption: I. Label propagation (paper A)
    numbered: 1
    chapters:
      - file: book/chapters/vectors
      - file: book/chapters/topics
      - file: book/chapters/topic_rank
      - file: book/chapters/propagation
      - file: book/chapters/paper_a
      - file: book/chapters/questions
  - caption: II. Few labels, on any texts
    numbered: 1
    chapters:
      - file: book/chapters/few_labels
      - file: book/chapters/choosing
      - file: book/chapters/classifier
      - file: book/chapters/embeddings
      - file: book/chapters/leave_one_out
      - file: book/chapters/class_names
      - file: book/chapters/comparison
      - file: book/chapters/records
      - file: book/chapters/audit
  - caption: III. Learning from links (paper B)
    numbered: 1
    chapters:
      - file: book/chapters/kernel
      - file: book/chapters/neighbours
      - file: book/chapters/low_rank
      - file: book/chapters/paper_b
  - caption: IV. Clusters, from a few answers
    numbered: 1
    chapters:
      - file: book/chapters/collapse
      - file: book/chapters/clustering
      - file: book/chapters/asking
      - file: book/chapters/answers
      - file: book/chapters/range
  - caption: V. At scale
    numbered: 1
    chapters:
      - file: book/chapters/speed
  - caption: Manual
    chapters:
      - file: book/your_texts
      - file: book/teaching
      - file: book/rerunning
      - file: book/parameters
      - file: book/library
      - file: book/extending
  - caption: For reference
    chapters:
      - file: book/notation
      - file: book/glossary
      - file: book/references
