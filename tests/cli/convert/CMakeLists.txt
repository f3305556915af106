voxflow_command_tests(convert)
target_include_directories(convert_tests SYSTEM PRIVATE ${HDF5_HEADERS})
