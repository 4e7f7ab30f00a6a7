pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(tw_test_support STATIC ${support})
target_include_directories(tw_test_support PUBLIC .)
target_link_libraries(tw_test_support PUBLIC tw_cli PkgConfig::cmocka)

# Debian's Python is the one that has Debian's protobuf.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

# Each test_*.c is a cmocka program, named like map.tiled. Some are given a PostgreSQL server.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source ${programs})
    string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1.\\2" name ${source})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE tw_test_support)
    set(command $<TARGET_FILE:${name}>)
    if(name MATCHES "^(store|cluster)\\.|postgres")
        list(PREPEND command ${PYTHON} -B tests/e2e/postgres.py)
    endif()
    add_test(NAME ${name} COMMAND ${command} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT TILEWARD=$<TARGET_FILE:tileward>)
endforeach()
target_link_options(path.finder_memory PRIVATE LINKER:--wrap=tw_jumps_size_bytes)

# Each test_*.py drives the real program.
find_program(STOCK_PROTOC protoc REQUIRED)
add_custom_command(
    OUTPUT ${generated}/tileward_pb2.py
    COMMAND ${STOCK_PROTOC} -I ${CMAKE_SOURCE_DIR}/proto --python_out=${generated} tileward.proto
    DEPENDS tw_proto ${CMAKE_SOURCE_DIR}/proto/tileward.proto)
add_custom_target(python_proto ALL DEPENDS ${generated}/tileward_pb2.py)

file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script ${scripts})
    string(REGEX REPLACE ".*/test_(.*)\\.py" "e2e.\\1" name ${script})
    add_test(NAME ${name} COMMAND ${PYTHON} -B ${script} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 COST 10
                         ENVIRONMENT "TILEWARD=$<TARGET_FILE:tileward>;PYTHONPATH=${generated}")
    if(name MATCHES cluster)
        set_tests_properties(${name} PROPERTIES COST 30)
    endif()
endforeach()

# The longest start first, so that none is left to run alone at the end.
set_tests_properties(game.checkpoint e2e.castle e2e.conquest e2e.hostile e2e.install e2e.js
                     e2e.kills e2e.limits e2e.soak e2e.viewer PROPERTIES COST 30)

# These need the viewer's tools. One writes again the generated TypeScript that another reads.
if(NOT TILEWARD_VIEWER)
    set_tests_properties(e2e.install e2e.js e2e.viewer PROPERTIES DISABLED ON)
endif()
set_tests_properties(e2e.js e2e.viewer PROPERTIES RESOURCE_LOCK typescript)

# The tests in which threads meet, for ThreadSanitizer, and a target that builds only what they need.
set(threaded_programs recording.tape save.unpacking store.dial store.shared store.store stream.remap)
set_tests_properties(${threaded_programs} e2e.bots e2e.data e2e.http e2e.limits e2e.maps_live
                     e2e.operations e2e.protocol e2e.replay e2e.unpacking e2e.websocket
                     PROPERTIES LABELS threaded)
add_custom_target(threaded)
add_dependencies(threaded tileward python_proto ${threaded_programs})

add_subdirectory(fuzz)
