# The conda-forge route. See docs/installing.md.
name: density-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=2.3
  - scipy>=1.16
  - matplotlib-base>=3.10
  - contourpy>=1.3
  - pillow>=11
  - ipywidgets>=8.1
  - jupyter>=1.1
  - pandas>=3.0
  - python-calamine>=0.4
  - charset-normalizer>=3.4
  - voila>=0.5.8
  - jupyter-server-mathjax>=0.2.6
  - pytest>=8
  - pytest-xdist>=3.6
  - nbval>=0.11
  - scikit-learn>=1.7
  - statsmodels>=0.14
  - openpyxl>=3.1
  - pip
  - pip:
      - playwright>=1.50
      - -e .
