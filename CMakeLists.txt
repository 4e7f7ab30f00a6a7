cmake_minimum_required(VERSION 3.20)
project(tileward VERSION 0.1.0 LANGUAGES C)

option(TILEWARD_TESTS "Build the tests" OFF)
option(TILEWARD_WERROR "Treat warnings as errors" OFF)
set(TILEWARD_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g") # Assertions stay on.
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wno-format-nonliteral -Wvla -Wno-missing-field-initializers
                    -fstack-protector-strong $<$<BOOL:${TILEWARD_WERROR}>:-Werror>)
if(TILEWARD_SANITIZE)
    add_compile_options(-fsanitize=${TILEWARD_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -O1)
    add_link_options(-fsanitize=${TILEWARD_SANITIZE})
    # GCC and Clang have different macros for this.
    set_property(SOURCE server/recording/aside.c PROPERTY COMPILE_DEFINITIONS TW_SANITIZED)
elseif(NOT CMAKE_BUILD_TYPE STREQUAL Debug AND NOT TILEWARD_TESTS)
    # The tick's inner loops span several folders. The fuzzers' --wrap does not link with this.
    include(CheckIPOSupported)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    # GCC would reload a tw_rect that came in two registers as one vector, which stalls.
    add_compile_options(-fno-tree-slp-vectorize)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
foreach(library cjose jansson libcrypto libisal libpcre2-8 libpng libpq libprotobuf-c liburing
                libutf8proc libuv libxml-2.0 libxxhash libzstd lua5.4 sqlite3 zlib)
    pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
find_program(PROTOC NAMES protoc-c protoc REQUIRED)

# One library for each folder, linked as docs/architecture.md lays out.
function(tileward_folder name folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$|/clients/c/examples/")
    add_library(tw_${name} STATIC ${sources})
    target_include_directories(tw_${name} PUBLIC server)
    target_link_libraries(tw_${name} PUBLIC ${ARGN})
endfunction()

tileward_folder(base server/base m Threads::Threads PkgConfig::jansson PkgConfig::libutf8proc
                PkgConfig::libuv)
tileward_folder(motion server/motion)
target_compile_options(tw_motion PRIVATE -ffreestanding)

set(generated ${CMAKE_BINARY_DIR}/generated)
add_custom_command(
    OUTPUT ${generated}/tileward.pb-c.c ${generated}/tileward.pb-c.h
    COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
    COMMAND ${PROTOC} -I ${CMAKE_SOURCE_DIR}/proto --c_out=${generated} tileward.proto
    DEPENDS proto/tileward.proto)
add_custom_target(c_proto DEPENDS ${generated}/tileward.pb-c.h)
tileward_folder(proto proto tw_base tw_motion PkgConfig::cjose PkgConfig::libisal
                PkgConfig::libprotobuf-c PkgConfig::zlib)
target_sources(tw_proto PRIVATE ${generated}/tileward.pb-c.c)
add_dependencies(tw_proto c_proto)
target_include_directories(tw_proto PUBLIC proto)
target_include_directories(tw_proto SYSTEM PUBLIC ${generated})

tileward_folder(map server/map tw_base tw_motion PkgConfig::libisal PkgConfig::libpcre2-8
                PkgConfig::libpng PkgConfig::libxml-2.0 PkgConfig::libxxhash PkgConfig::libzstd
                PkgConfig::zlib)
tileward_folder(path server/path tw_map)
tileward_folder(world server/world tw_path PkgConfig::libcrypto)
tileward_folder(realm server/realm tw_world)
tileward_folder(stream server/stream tw_world tw_proto)
# Debian has no pkg-config file for either.
find_library(HTTP_PARSER http_parser REQUIRED)
find_library(WSLAY wslay REQUIRED)
tileward_folder(http server/http tw_base PkgConfig::libcrypto ${HTTP_PARSER} ${WSLAY})
tileward_folder(net server/net tw_http tw_stream PkgConfig::liburing)
tileward_folder(control server/control tw_base PkgConfig::libxxhash)
tileward_folder(api server/api tw_realm tw_control)
tileward_folder(rules server/rules tw_api PkgConfig::lua5.4)
tileward_folder(store server/store tw_base PkgConfig::libcrypto PkgConfig::libpq
                PkgConfig::libxxhash PkgConfig::sqlite3)
tileward_folder(save server/save tw_rules tw_store)
tileward_folder(cluster server/cluster tw_save)
tileward_folder(client clients/c tw_proto)
target_include_directories(tw_client PUBLIC clients)
tileward_folder(bots clients/bots tw_client tw_http)
tileward_folder(config server/config tw_net)
tileward_folder(game server/game tw_config tw_save)
tileward_folder(recording server/recording tw_game)
tileward_folder(app server/app tw_cluster tw_recording)
tileward_folder(cli server/cli tw_app tw_bots)

add_executable(tileward server/cli/main.c)
target_compile_definitions(tileward PRIVATE TW_VERSION="${PROJECT_VERSION}")
target_link_libraries(tileward PRIVATE tw_cli)

include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME server)
include(cmake/client.cmake)
include(cmake/viewer.cmake)
include(cmake/package.cmake)

if(TILEWARD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

foreach(program baseline client_times in_process march_times path_times saving store_times
                way_times)
    add_executable(${program} tests/bench/${program}.c)
    target_link_libraries(${program} PRIVATE tw_cli)
    if(NOT TILEWARD_TESTS)
        set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endforeach()
