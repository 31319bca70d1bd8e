# percuda_embed(TARGET HEADER NAME file...) writes HEADER, relative to the current build folder. It declares
# percuda::NAME, the text of the files one after another, less the lines that join them as headers.
function(percuda_embed target header name)
  set(text "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    file(READ ${file} part)
    string(APPEND text "${part}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  string(REGEX REPLACE "#(pragma once|include \"[^\n]*)\n" "" text "${text}")
  string(REGEX REPLACE "\n\n\n+" "\n\n" text "${text}")
  file(CONFIGURE OUTPUT ${header} @ONLY CONTENT [[#pragma once

#include <string_view>

namespace percuda {
inline constexpr std::string_view @name@ = R"embedded(@text@)embedded";
}
]])
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR})
endfunction()
