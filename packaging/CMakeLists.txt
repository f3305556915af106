# What `cmake --install` gives, and the Debian package that CPack makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
if(POLICY CMP0177)
  cmake_policy(SET CMP0177 NEW) # A destination may hold "..".
endif()

set(man_page ${PROJECT_BINARY_DIR}/voxflow.1)
add_custom_command(
  OUTPUT ${man_page}.gz
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man-page.sh $<TARGET_FILE:voxflow> ${PROJECT_DESCRIPTION} > ${man_page}
  COMMAND gzip -9nf ${man_page}
  DEPENDS voxflow man-page.sh help-to-roff.awk
  VERBATIM)
add_custom_target(man_page ALL DEPENDS ${man_page}.gz)

install(TARGETS voxflow)
# The program looks for it there, whatever the system calls its folder of libraries.
install(TARGETS voxflow_itk LIBRARY DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/voxflow)
install(FILES ${man_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ../LICENSE ../NOTICE TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/voxflow)
install(TARGETS voxflow_library EXPORT voxflow INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT voxflow NAMESPACE voxflow:: FILE voxflowConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(voxflowConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/voxflowConfigVersion.cmake DESTINATION ${config_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The voxflow developers")
set(CPACK_PACKAGE_DESCRIPTION "The voxflow program and its C++ library. They run on any OpenCL device.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# Any driver will do, but one for a GPU finds no device on a node that has none.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS pocl-opencl-icd)
include(CPack)
