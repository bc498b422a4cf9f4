name: regression-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14  # the macOS sandbox has no wheel for 3.15, and repo2docker 2026.4 rejects it
  # Each floor is conda-forge's latest release. Upper bounds are those of pyproject.toml.
  - ipython>=9.17.1,<10
  - ipywidgets>=8.1.9
  - jupyterlab>=4.6.4
  - matplotlib-base>=3.11.2,<3.12
  - nbval>=0.11.0
  - numpy>=2.5.5
  - pytest>=9.1.1
  - pip
  - pip:
      - -e .
