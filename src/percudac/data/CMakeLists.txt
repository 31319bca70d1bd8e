find_package(nlohmann_json 3.10 REQUIRED)
# Linked statically, so that percudac can be copied to a machine that lacks them.
find_library(PERCUDA_CSV_LIBRARY NAMES libcsv.a csv REQUIRED)
find_library(PERCUDA_STB_LIBRARY NAMES libstb.a stb REQUIRED)

percuda_library(percudac_data
  SOURCES array_builder.cpp array_view.cpp files.cpp formats.cpp image.cpp json_reader.cpp json_writer.cpp
          npy.cpp table.cpp table_fields.cpp table_headings.cpp table_rows.cpp value.cpp
  LINKS percuda_values)
target_link_libraries(percuda_percudac_data
  PRIVATE nlohmann_json::nlohmann_json ${PERCUDA_CSV_LIBRARY} ${PERCUDA_STB_LIBRARY})
