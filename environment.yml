# From the project's root: conda env create --file environment.yml
# The versions are those of constraints.txt, so that there is one set of pins.
name: gaitprior
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu=2.13.0  # or pip would bring 3 GB of CUDA
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
