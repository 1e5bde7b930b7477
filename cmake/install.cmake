# What `cmake --install` installs. The components are `library` and `service`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/curvet)
set_target_properties(curvet_core PROPERTIES EXPORT_NAME core)
install(TARGETS curvet_core EXPORT curvet COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY core/include/curvet TYPE INCLUDE COMPONENT library)
install(EXPORT curvet NAMESPACE curvet:: FILE curvet-config.cmake DESTINATION ${package_dir}
        COMPONENT library)
write_basic_package_version_file(curvet-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/curvet-config-version.cmake DESTINATION ${package_dir}
        COMPONENT library)

# Paths start from the file's own folder, so that the prefix may be chosen later, or moved.
file(RELATIVE_PATH include_dir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT curvet.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@include_dir@

Name: curvet
Description: Constant-time signatures, hashing to curves and login protocols
Version: @PROJECT_VERSION@
Cflags: -I${includedir} -DCURVET_CURVE9767_TABLE_BLOCKS=@CURVET_CURVE9767_TABLE_BLOCKS@
Libs: -L${libdir} -lcurvet
]])
install(FILES ${PROJECT_BINARY_DIR}/curvet.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT library)

if(CURVET_SERVICE)
  install(TARGETS curvetd curvet_cli COMPONENT service)
  install(TARGETS curvet-pkcs11 DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT service)
endif()
if(TARGET curvet-pin-issuer)
  install(TARGETS curvet-pin-issuer COMPONENT service)
endif()
