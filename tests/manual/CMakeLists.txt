# The manual against the program. Its packages are installed with those of tests/python.
if(NOT VOXFLOW_PYTHON)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME manual COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider -c ${CMAKE_CURRENT_SOURCE_DIR}/pytest.ini
                             ${CMAKE_CURRENT_SOURCE_DIR})
set(environment VOXFLOW_PROGRAM=$<TARGET_FILE:voxflow> XDG_CACHE_HOME=${VOXFLOW_TEST_CACHE}
                XDG_CONFIG_HOME=${PROJECT_BINARY_DIR}/test-cache/config)
set_tests_properties(manual PROPERTIES ENVIRONMENT "${environment}")
