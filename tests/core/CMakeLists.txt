voxflow_tests(core voxflow_core)
