voxflow_tests(os voxflow_os)
