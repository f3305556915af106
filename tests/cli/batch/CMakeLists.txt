voxflow_command_tests(batch voxflow_runtime)
target_compile_definitions(batch_tests PRIVATE OPENCL_FAULTS_LIBRARY="$<TARGET_FILE:opencl_faults>")
add_dependencies(batch_tests opencl_faults)
