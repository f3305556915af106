add_library(voxflow_test_support STATIC phantom.cpp)
target_include_directories(voxflow_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(voxflow_test_support PUBLIC voxflow_core)

add_library(voxflow_test_devices STATIC configurations.cpp device_images.cpp)
target_include_directories(voxflow_test_devices PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(voxflow_test_devices PRIVATE -O1)
target_link_libraries(voxflow_test_devices PUBLIC voxflow_device)

# A program that reads DICOM or HDF5 in its own process links voxflow_test_io.
add_executable(test_helper helper_main.cpp)
target_link_libraries(test_helper PRIVATE voxflow_io)
# Beside the module with ITK's readers.
set_target_properties(test_helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_library(name_helper OBJECT name_helper.cpp)
target_compile_definitions(name_helper PRIVATE HELPER_PROGRAM="${PROJECT_BINARY_DIR}/test_helper")
target_link_libraries(name_helper PRIVATE voxflow_os)
add_library(voxflow_test_io INTERFACE)
target_link_libraries(voxflow_test_io INTERFACE voxflow_io name_helper $<TARGET_OBJECTS:name_helper>)
add_dependencies(voxflow_test_io test_helper)
