# Each fuzz_NAME.c is a target, named like fuzz.maps, whose inputs are in seeds/NAME.
add_library(tw_fuzz_support OBJECT match.c scratch.c)
target_link_libraries(tw_fuzz_support PUBLIC tw_app)
target_link_options(tw_fuzz_support PUBLIC
    LINKER:--wrap=tw_file_open,--wrap=tw_file_read,--wrap=tw_output_write,--wrap=tw_log)

file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fuzz_*.c)
foreach(source ${targets})
    string(REGEX REPLACE "fuzz_(.*)\\.c" "\\1" name ${source})
    add_executable(fuzz.${name} ${source})
    target_link_libraries(fuzz.${name} PRIVATE tw_fuzz_support)
    if(TILEWARD_SANITIZE MATCHES "fuzzer-no-link")
        target_link_options(fuzz.${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz.${name} PRIVATE short_run.c)
        add_test(NAME fuzz.${name} COMMAND fuzz.${name} tests/fuzz/seeds/${name} 2000
                 WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
        # Aborting lets the runner keep the input.
        set_tests_properties(fuzz.${name} PROPERTIES TIMEOUT 300
            ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=abort_on_error=1")
    endif()
endforeach()
target_link_options(fuzz.control PRIVATE LINKER:--wrap=tw_server_keep_ticking)
target_link_options(fuzz.frames PRIVATE LINKER:--wrap=tw_ticket_now_ms)
