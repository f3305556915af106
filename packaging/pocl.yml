# The CPU's driver, which ./dev installs in build/conda-pocl. Beside ITK's headers, the two would have to agree on hwloc.
name: voxflow-pocl
channels: [conda-forge, nodefaults]
dependencies:
  - pocl-cpu
  - ld_impl_linux-64 # PoCL calls a linker, but does not ask for one.
