find_package(GTest REQUIRED)

set(VOXFLOW_TEST_CACHE ${PROJECT_BINARY_DIR}/test-cache CACHE PATH "Where the tests keep compiled kernels; checkouts may share it")
# The slowest start first, so that none is left to run alone at the end.
set(slow_tests formats io ops device cli solver)

# Makes the program <name>_tests from the sources in this folder; further arguments are libraries.
function(voxflow_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Optimising GoogleTest's macros takes longer than running them.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  # As in the program: PoCL's cache is not shared between processes, and it compiles each kernel once.
  set(cache ${PROJECT_BINARY_DIR}/test-cache)
  set(environment XDG_CACHE_HOME=${VOXFLOW_TEST_CACHE} POCL_CACHE_DIR=${cache}/pocl-${name} POCL_WORK_GROUP_SPECIALIZATION=0)
  # Keeps out the user's own tuning.
  list(APPEND environment XDG_CONFIG_HOME=${cache}/config)
  list(FIND slow_tests ${name} rank)
  math(EXPR cost "${rank} + 1")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" COST ${cost})
endfunction()

# Runs this folder's Python tests on the program. Their packages are installed with those of tests/python.
function(voxflow_program_pytests name)
  if(NOT VOXFLOW_PYTHON)
    return()
  endif()
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME ${name} COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider
                                -c ${CMAKE_CURRENT_SOURCE_DIR}/pytest.ini ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment VOXFLOW_PROGRAM=$<TARGET_FILE:voxflow> XDG_CACHE_HOME=${VOXFLOW_TEST_CACHE}
                  XDG_CONFIG_HOME=${PROJECT_BINARY_DIR}/test-cache/config)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

function(add_test_folders)
  file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(folder IN LISTS folders)
    cmake_path(GET folder PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

add_test_folders()
