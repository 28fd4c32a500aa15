# lay_add_kernels(TARGET file.lay... [CUDA] [OPTIONS layc-option...])
#
# Lets the target include `file.hpp`, and with CUDA `file.cuh` too. They are made again when the source, one of its
# imports or layc changes.
function(lay_add_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 lay CUDA "" OPTIONS)
    if(NOT lay_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "lay_add_kernels(${target}) needs at least one .lay file")
    endif()

    set(kinds hpp)
    set(hpp_options ${lay_OPTIONS})
    if(lay_CUDA)
        list(APPEND kinds cuh)
        list(TRANSFORM lay_OPTIONS REPLACE "^--target" "--host-target" OUTPUT_VARIABLE cuh_options)
        list(APPEND cuh_options --target cuda)
        if(CMAKE_VERSION VERSION_LESS 3.25.2)
            # It does not know that nvcc has C++20.
            target_compile_options(${target} PUBLIC "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
        else()
            target_compile_features(${target} PUBLIC cuda_std_20)
        endif()
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.lay")
    file(MAKE_DIRECTORY "${folder}")
    foreach(source IN LISTS lay_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        cmake_path(GET source STEM LAST_ONLY stem)
        string(MAKE_C_IDENTIFIER "${target}_${stem}_header" step)
        if(TARGET ${step})
            message(FATAL_ERROR "lay_add_kernels(${target}): ${source} would make a second ${stem}.hpp")
        endif()
        set(headers "")
        foreach(kind IN LISTS kinds)
            set(header "${folder}/${stem}.${kind}")
            list(APPEND headers "${header}")
            add_custom_command(
                OUTPUT "${header}"
                COMMAND Lay::layc build "${source}" -o "${header}" --depfile "${header}.d" ${${kind}_options}
                DEPENDS "${source}" Lay::layc
                DEPFILE "${header}.d"
                COMMENT "Compiling ${stem}.lay to ${stem}.${kind}"
                VERBATIM)
        endforeach()
        # A step of its own works wherever the target was declared.
        add_custom_target(${step} DEPENDS ${headers})
        add_dependencies(${target} ${step})
        # The header of an extern type may lie beside the source.
        cmake_path(GET source PARENT_PATH beside)
        target_compile_options(${target} PUBLIC "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-iquote${beside}>>"
                                                "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:-I${beside}>>")
    endforeach()

    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
    # target_link_libraries would bind the project to one of its two signatures.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Lay::runtime)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Lay::runtime)
endfunction()
