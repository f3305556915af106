# The program, its man page and the C++ library, for rattler-build. `./dev conda` builds it.
package:
  name: voxflow
  version: 0.1.0

source:
  path: ../..
  filter:
    exclude: [build/**, build-*/**, dist/**]

build:
  number: 0
  script:
    - cmake -B build -G Ninja $CMAKE_ARGS --log-level=WARNING -DVOXFLOW_TESTS=OFF -DCMAKE_UNITY_BUILD=ON
    - cmake --build build -j $CPU_COUNT
    - cmake --install build --strip

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
    - gawk
    - gzip
  host:
    - clhpp
    - fmt
    - font-ttf-dejavu-sans-mono
    - freetype
    - hdf5
    - libboost-devel
    - libdeflate
    - libitk-devel >=5.4.5,<5.5
    - libpng
    - libtiff
    - nlohmann_json
    - ocl-icd
    - pugixml
    - zimg
    - zlib
  run:
    - libitk >=5.4.5,<5.5
    - pocl-cpu
    - ld_impl_linux-64 # PoCL calls a linker, but does not ask for one.

tests:
  - script:
      - test "$(voxflow --version)" = "voxflow $PKG_VERSION"
      - voxflow devices

about:
  summary: Register 3D medical volumes by TV-L1 optical flow, on any OpenCL device
  license: Apache-2.0
  license_file: [LICENSE, NOTICE]
