# percuda_add_kernel(TARGET FILE [KERNEL sub] [NAME name] [TYPES in:f ...] [OPTIONS --fast ...] [DEPENDS file...])
#
# Builds a Perl kernel into the target, by `percudac compile --standalone` and the CUDA compiler. The target's
# sources can then include NAME.h, and call NAME_launch. NAME is by default the sub's, or else the file's.
function(percuda_add_kernel target file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "KERNEL;NAME" "TYPES;OPTIONS;DEPENDS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "percuda_add_kernel does not know ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT CUDA IN_LIST languages)
    message(FATAL_ERROR "percuda_add_kernel needs the language CUDA: add it to project(), or call enable_language(CUDA)")
  endif()

  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  cmake_path(GET file STEM name)
  if(arg_KERNEL)
    set(name ${arg_KERNEL})
    list(APPEND arg_OPTIONS --kernel ${arg_KERNEL})
  endif()
  string(MAKE_C_IDENTIFIER ${name} name)
  if(arg_NAME)
    set(name ${arg_NAME})
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${folder}/${name}.cu ${folder}/${name}.h ${folder}/${name}_helpers.cuh
    COMMAND PerCUDA::percudac compile ${file} ${arg_TYPES} ${arg_OPTIONS} --standalone --name ${name} -o ${folder}/${name}.cu
    DEPENDS ${file} ${arg_DEPENDS} PerCUDA::percudac
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Compiling the Perl kernel ${name}" VERBATIM)
  target_sources(${target} PRIVATE ${folder}/${name}.cu ${folder}/${name}.h)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
  target_compile_features(${target} PRIVATE cuda_std_17)
endfunction()
