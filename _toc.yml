format: jb-book
root: book/introduction
parts:
  - caption: Spreading labels (paper A)
    numbered: 1
    chapters:
      - file: book/chapters/vectors
      - file: book/chapters/topics
      - file: book/chapters/topic_rank
      - file: book/chapters/propagation
      - file: book/chapters/paper_a
  - caption: Learning from links (paper B)
    numbered: 1
    chapters:
      - file: book/chapters/kernel
      - file: book/chapters/neighbours
      - file: book/chapters/paper_b
  - caption: Manual
    chapters:
      - file: book/rerunning
      - file: book/library
      - file: book/references
