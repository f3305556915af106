# The CPU's driver, which ./dev installs in build/conda-pocl. Beside ITK's headers, the two would have to agree on hwloc.
name: voxflow-pocl
channels: [conda-forge, nodefaults]
dependencies:
  - pocl-cpu
