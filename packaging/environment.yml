# What makes and checks the packages. ./dev installs it in build/conda-packaging.
name: voxflow-packaging
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - actionlint
  - auditwheel>=6.4
  - patchelf>=0.19
  - pyelftools
  - rattler-build>=0.58
  - wheel
