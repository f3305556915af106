voxflow_command_tests(measure ITKCommon ITKIONIFTI ITKIOMeta ITKIONRRD)
target_include_directories(measure_tests SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_compile_definitions(measure_tests PRIVATE ATLAS_SCRIPT="${PROJECT_SOURCE_DIR}/examples/label_with_atlases.sh")
