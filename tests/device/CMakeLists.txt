find_package(OpenCL REQUIRED)
add_library(voxflow_strict_driver OBJECT probe/strict_driver.cpp)
target_include_directories(voxflow_strict_driver PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(voxflow_strict_driver PUBLIC OpenCL::OpenCL ${CMAKE_DL_LIBS})

# Oclgrind takes its device's limits once for each process, so the tests start this program under it.
add_executable(probe probe/probe.cpp probe/guide_kernels.cpp probe/measure_kernels.cpp)
target_compile_options(probe PRIVATE -O0)
target_link_libraries(probe PRIVATE voxflow_solver voxflow_strict_driver voxflow_test_devices voxflow_test_support)

voxflow_tests(device voxflow_strict_driver voxflow_test_devices voxflow_test_support)
add_dependencies(device_tests probe)
target_compile_definitions(device_tests PRIVATE PROBE="$<TARGET_FILE:probe>" KERNEL_FOLDER="${PROJECT_SOURCE_DIR}/cl")
