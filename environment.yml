# The pinned packages that `make` installs, for conda, mamba or micromamba.
name: ssl_lib
channels:
  - conda-forge
dependencies:
  - python=3.11
  - make
  - pip
  - pip:
      - -r requirements.txt
      - -e .
