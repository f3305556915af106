if(NOT VOXFLOW_PYTHON)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME python COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set(cache ${PROJECT_BINARY_DIR}/test-cache)
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1 VOXFLOW_PROGRAM=$<TARGET_FILE:voxflow>
                XDG_CACHE_HOME=${VOXFLOW_TEST_CACHE} XDG_CONFIG_HOME=${cache}/config)
set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}")
