find_package(pegtl 3.2 REQUIRED)

percuda_library(syntax
  SOURCES
    build_access.cpp build_call.cpp build_expression.cpp build_statement.cpp build_string.cpp children.cpp
    extents.cpp lexicon.cpp listing.cpp literals.cpp match.cpp messages.cpp parse.cpp perl_writer.cpp print.cpp
    reader.cpp spellings.cpp tree.cpp
  LINKS percuda_support)
target_link_libraries(percuda_syntax PRIVATE taocpp::pegtl)
