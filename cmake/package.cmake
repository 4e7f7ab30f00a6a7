# What `cmake --install` puts in place, and the .deb that `cpack` makes of it.

set(share ${CMAKE_INSTALL_DATADIR}/tileward)
install(TARGETS tileward)
install(FILES proto/tileward.proto docs/tileward.d.lua DESTINATION ${share})
install(DIRECTORY maps DESTINATION ${share} PATTERN source EXCLUDE)
install(DIRECTORY deploy DESTINATION ${share} PATTERN debian EXCLUDE PATTERN *.service EXCLUDE)
install(FILES deploy/systemd/tileward.service DESTINATION lib/systemd/system)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN tileward.1 EXCLUDE)

set(manual ${PROJECT_BINARY_DIR}/tileward.1.gz)
add_custom_command(OUTPUT ${manual} DEPENDS docs/tileward.1
                   COMMAND gzip -9nc ${PROJECT_SOURCE_DIR}/docs/tileward.1 > ${manual} VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual})
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Only the package writes outside its prefix: dpkg keeps an operator's changes, and CMake would not.
install(FILES deploy/systemd/tileward.json DESTINATION /etc/tileward COMPONENT etc EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} tileward ALL /
                                 ${PROJECT_BINARY_DIR} tileward etc /)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "Tileward maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "authoritative game server for large tile worlds")
set(CPACK_PACKAGE_DESCRIPTION
    "Tileward loads Tiled and LDtk maps, runs a game's rules in Lua, and streams
each player the changes around them over TCP or WebSocket. It comes with a
browser viewer, bots, example worlds and a client library for C.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, init-system-helpers")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "haproxy, postgresql, prometheus")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA CONFIGURE_DEPENDS deploy/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
