find_package(TIFF REQUIRED)

voxflow_command_tests(apply TIFF::TIFF)
