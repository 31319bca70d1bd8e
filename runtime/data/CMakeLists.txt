find_package(nlohmann_json 3.10 REQUIRED)
# Linked statically, so that percudac and the library can be copied to a machine that lacks them.
find_library(PERCUDA_CSV_LIBRARY NAMES libcsv.a csv REQUIRED)
find_library(PERCUDA_MINIZIP_LIBRARY NAMES libminizip.a minizip REQUIRED)
find_library(PERCUDA_ZLIB_LIBRARY NAMES libz.a z REQUIRED)

percuda_library(data
  SOURCES array_builder.cpp array_file.cpp array_view.cpp files.cpp formats.cpp generators.cpp image.cpp json_reader.cpp json_writer.cpp
          npy.cpp npz.cpp table.cpp table_fields.cpp table_headings.cpp table_layout.cpp table_rows.cpp
          text_file.cpp value.cpp
  LINKS percuda_values)
target_link_libraries(percuda_data
  PRIVATE percuda_jit nlohmann_json::nlohmann_json
          ${PERCUDA_CSV_LIBRARY} ${PERCUDA_MINIZIP_LIBRARY} ${PERCUDA_ZLIB_LIBRARY})

add_subdirectory(magick)
if(TARGET percuda_pictures)
  add_dependencies(percuda_data percuda_pictures)
endif()
