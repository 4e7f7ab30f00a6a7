add_library(tw_fuzz_support OBJECT match.c mutations.c records.c scratch.c)
target_link_libraries(tw_fuzz_support PUBLIC tw_cli)
target_link_options(tw_fuzz_support PUBLIC
    LINKER:--wrap=tw_file_open,--wrap=tw_file_read,--wrap=tw_output_write,--wrap=tw_log)

set(made_seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
file(GLOB scripts CONFIGURE_DEPENDS seeds/control/*)
add_executable(fuzz_make_seeds make_seeds.c)
target_link_libraries(fuzz_make_seeds PRIVATE tw_fuzz_support)
set(make_seeds fuzz_make_seeds ${made_seeds} ${scripts})
file(MAKE_DIRECTORY ${made_seeds})
add_custom_target(fuzz COMMAND ${make_seeds} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME fuzz.seeds COMMAND ${make_seeds} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
set_tests_properties(fuzz.seeds PROPERTIES FIXTURES_SETUP fuzz_seeds)

# Builds fuzz_NAME.c as fuzz.NAME: for libFuzzer if the build is, and otherwise as a test.
function(tileward_fuzzer name mutations)
    add_executable(fuzz.${name} fuzz_${name}.c)
    target_link_libraries(fuzz.${name} PRIVATE tw_fuzz_support)
    target_link_options(fuzz.${name} PRIVATE ${ARGN})
    add_dependencies(fuzz fuzz.${name})
    if(TILEWARD_SANITIZE MATCHES "fuzzer-no-link")
        target_sources(fuzz.${name} PRIVATE long_run.c)
        target_link_options(fuzz.${name} PRIVATE -fsanitize=fuzzer)
        return()
    endif()
    target_sources(fuzz.${name} PRIVATE short_run.c)
    add_test(NAME fuzz.${name} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}
             COMMAND fuzz.${name} ${mutations} tests/fuzz/seeds/${name}/* ${made_seeds}/${name}/*)
    # Aborting lets the runner keep the input.
    set_tests_properties(fuzz.${name} PROPERTIES TIMEOUT 300 FIXTURES_REQUIRED fuzz_seeds
        ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=abort_on_error=1")
endfunction()

tileward_fuzzer(maps 2000)
tileward_fuzzer(frames 500 LINKER:--wrap=tw_time_now_ms)
tileward_fuzzer(control 500 LINKER:--wrap=tw_server_let_tick)
tileward_fuzzer(recordings 500)
tileward_fuzzer(saves 200)

add_library(heap_probe MODULE ../long/heap_probe.c)
set_target_properties(heap_probe PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
