find_package(nlohmann_json REQUIRED)

# The `fuzz` preset links libFuzzer. Other builds get a main that only replays the seeds.
option(LAY_FUZZ "Link the fuzz targets with libFuzzer" OFF)

function(lay_fuzz_target name)
    cmake_parse_arguments(target "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(fuzz_${name})
    lay_sources(fuzz_${name} ${name}.cpp ${target_SOURCES})
    target_link_libraries(fuzz_${name} PRIVATE lay_fuzz_harness ${target_LIBRARIES})
    target_compile_options(fuzz_${name} PRIVATE -O0)
    if(NOT LAY_FUZZ)
        file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
        add_test(NAME fuzz/${name} COMMAND fuzz_${name} ${seeds})
    endif()
endfunction()

add_library(lay_fuzz_harness STATIC)
if(LAY_FUZZ)
    lay_sources(lay_fuzz_harness harness.cpp libfuzzer.cpp)
    target_link_options(lay_fuzz_harness INTERFACE -fsanitize=fuzzer -u LLVMFuzzerTestOneInput)
else()
    lay_sources(lay_fuzz_harness harness.cpp replay.cpp)
endif()

add_library(lay_fuzz_data_files STATIC)
lay_sources(lay_fuzz_data_files data_files.cpp)
target_link_libraries(lay_fuzz_data_files PUBLIC lay_formats lay_fuzz_harness)

foreach(format table npy pgm)
    lay_fuzz_target(${format} LIBRARIES lay_fuzz_data_files)
endforeach()
lay_fuzz_target(source LIBRARIES lay_frontend lay_passes)
# Two files stand in for lay_driver, which would bring every back end.
lay_fuzz_target(profile
    SOURCES ${PROJECT_SOURCE_DIR}/driver/library/profile_file.cpp ${PROJECT_SOURCE_DIR}/driver/library/errors.cpp
    LIBRARIES lay_frontend lay_passes lay_reports lay_runtime nlohmann_json::nlohmann_json)
