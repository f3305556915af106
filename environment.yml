# What builds and tests voxflow without root. ./dev installs it in build/conda.
name: voxflow
channels: [conda-forge, nodefaults]
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.28 # The oldest C library that the wheel and the tarball run on.
  - cmake
  - ninja
  - ccache
  - python=3.12 # The oldest that the wheel runs on.

  - clhpp
  - fmt
  - font-ttf-dejavu-sans-mono # Despite its name, it holds DejaVu Sans.
  - freetype
  - hdf5
  - libboost-devel
  - libdeflate
  - libitk-devel>=5.4.5,<5.5
  - libpng
  - libtiff
  - nlohmann_json
  - ocl-icd
  - pugixml
  - zimg
  - zlib

  - binutils
  - gmock
  - gtest
  - time
