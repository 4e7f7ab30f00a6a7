# The C client as it is installed: a shared library with one header. Its sources are compiled again
# here, so that it takes in nothing of the server's that needs a library.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(GLOB client_sources CONFIGURE_DEPENDS clients/c/*.c server/motion/*.c)
add_library(tileward-client SHARED ${client_sources} ${generated}/tileward.pb-c.c
            proto/ack.c proto/checksum.c proto/wire.c server/base/alloc.c server/base/arena.c
            server/base/error.c server/base/table.c server/base/text.c server/base/varint.c)
add_dependencies(tileward-client tw_proto) # Or both might generate the protobuf code at once.
target_include_directories(tileward-client PRIVATE clients proto server
                           INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/clients/c/include>)
target_compile_definitions(tileward-client PRIVATE TW_CLIENT_LIBRARY)
target_include_directories(tileward-client SYSTEM PRIVATE ${generated})
target_link_libraries(tileward-client PRIVATE m PkgConfig::libprotobuf-c PkgConfig::libutf8proc
                      PkgConfig::zlib)
target_link_options(tileward-client PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/client.map)
set_target_properties(tileward-client PROPERTIES EXPORT_NAME client VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Compiled with the tests, so that it meets the project's warnings and linters.
if(TILEWARD_TESTS)
    add_executable(walk clients/c/examples/walk.c)
    target_link_libraries(walk PRIVATE tileward-client)
endif()

# Both kinds of package file find the library from where they are, so a copy can be moved.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/tileward-client.pc.in tileward-client.pc @ONLY)
write_basic_package_version_file(tileward-client-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tileward-client)
install(TARGETS tileward-client EXPORT tileward-client LIBRARY COMPONENT client
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT tileward-client NAMESPACE tileward:: FILE tileward-client-config.cmake
        DESTINATION ${package_folder} COMPONENT client)
install(FILES ${CMAKE_BINARY_DIR}/tileward-client-config-version.cmake
        DESTINATION ${package_folder} COMPONENT client)
install(FILES ${CMAKE_BINARY_DIR}/tileward-client.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT client)
install(FILES clients/c/include/tileward.h TYPE INCLUDE COMPONENT client)
