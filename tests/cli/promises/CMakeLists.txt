voxflow_command_tests(promises)
target_compile_definitions(promises_tests PRIVATE RELEASE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/release_0.1.0"
                                                  CHANGELOG_FILE="${PROJECT_SOURCE_DIR}/CHANGELOG.md")
