# The target `viewer`, which leaves the viewer's static files beside the program.
# npm keeps its packages and the generated TypeScript in clients/, where editors look for them.

find_program(NPM npm)
find_program(CLANG clang)
find_program(WASM_LD wasm-ld)
find_program(STOCK_PROTOC protoc)
include(CMakeDependentOption)
cmake_dependent_option(TILEWARD_VIEWER "Build the viewer" ON "NPM;CLANG;WASM_LD;STOCK_PROTOC" OFF)
if(NOT TILEWARD_VIEWER)
    message(STATUS "Leaving out the viewer, which needs npm, clang, wasm-ld and protoc")
    return()
endif()

set(clients ${PROJECT_SOURCE_DIR}/clients)
set(viewer ${PROJECT_BINARY_DIR}/viewer)

# npm writes this file last. A second build folder finds it up to date, and installs nothing.
set(installed ${clients}/node_modules/.package-lock.json)
add_custom_target(node_modules
    COMMAND test ${installed} -nt package-lock.json || ${NPM} ci --ignore-scripts --loglevel=error
    WORKING_DIRECTORY ${clients}
    VERBATIM)

file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS
     clients/js/src/* clients/js/wasm/* clients/viewer/page/* clients/viewer/src/* server/motion/*)
list(FILTER viewer_sources EXCLUDE REGEX "/js/src/generated/")
add_custom_command(
    OUTPUT ${viewer}/index.html
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${viewer}
    COMMAND ${NPM} run --silent build -- ${viewer}
    COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${viewer}/index.html
    DEPENDS ${viewer_sources} proto/tileward.proto clients/package-lock.json clients/tsconfig.json
            clients/js/generate.js clients/viewer/build.js
    WORKING_DIRECTORY ${clients}
    COMMENT "Building the viewer"
    VERBATIM)
add_custom_target(viewer ALL DEPENDS ${viewer}/index.html)
add_dependencies(viewer node_modules)
install(DIRECTORY ${viewer} DESTINATION ${CMAKE_INSTALL_DATADIR}/tileward)
