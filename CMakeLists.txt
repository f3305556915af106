cmake_minimum_required(VERSION 3.22)
# ITK's search for HDF5 needs C.
project(voxflow VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "register 3D medical volumes by TV-L1 optical flow")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(VOXFLOW_TESTS "Build the tests" ON)
option(VOXFLOW_PYTHON "Build the Python module, for the interpreter in Python_EXECUTABLE" OFF)
option(VOXFLOW_WERROR "Treat compiler warnings as errors" OFF)
option(VOXFLOW_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${VOXFLOW_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options(-Wno-maybe-uninitialized) # It misreads std::variant.
endif()
if(CMAKE_UNITY_BUILD)
  # One translation unit for each target, so that a clash of names does not depend on how files fall into batches.
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  # GCC takes the included sources for headers, in which unnamed namespaces would be suspect.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
if(VOXFLOW_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  # The sources name the headers of version 9, from which `format` and `join` have moved since.
  target_compile_options(fmt::fmt INTERFACE "SHELL:-include fmt/ranges.h")
endif()
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
include(cmake/layers.cmake)

foreach(layer os core device ops field solver io report jobs runtime file_jobs batch series template cli library)
  add_subdirectory(src/${layer})
endforeach()
if(VOXFLOW_PYTHON)
  add_subdirectory(src/python)
endif()
add_subdirectory(packaging)

if(VOXFLOW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
