voxflow_command_tests(measure ITKCommon ITKIONIFTI ITKIOMeta ITKIONRRD)
target_include_directories(measure_tests SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
