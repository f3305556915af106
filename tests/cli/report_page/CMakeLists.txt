find_package(PNG REQUIRED)
voxflow_command_tests(report_page PNG::PNG)
target_compile_definitions(report_page_tests PRIVATE PAGE_PROBES="${CMAKE_CURRENT_SOURCE_DIR}")
