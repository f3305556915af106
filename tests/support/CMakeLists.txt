add_library(voxflow_test_support STATIC phantom.cpp)
target_include_directories(voxflow_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(voxflow_test_support PUBLIC voxflow_core)

add_library(voxflow_test_devices STATIC configurations.cpp device_images.cpp)
target_include_directories(voxflow_test_devices PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(voxflow_test_devices PRIVATE -O1)
target_link_libraries(voxflow_test_devices PUBLIC voxflow_device)
