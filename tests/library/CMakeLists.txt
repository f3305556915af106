voxflow_tests(library voxflow::voxflow voxflow_test_support)
add_dependencies(library_tests voxflow)

# The example is a project of its own; as a target here too, it is linted.
add_executable(register_files EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/library/register_files.cpp)
target_link_libraries(register_files PRIVATE voxflow::voxflow)

if(NOT VOXFLOW_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  # The machine may have Ninja and no make.
  set_tests_properties(install PROPERTIES ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endif()
