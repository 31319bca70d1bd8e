find_package(pegtl 3.2 REQUIRED)

percuda_test(syntax
  SOURCES error_test.cpp expression_test.cpp grammar_test.cpp literal_test.cpp script_test.cpp statement_test.cpp
  LINKS percuda_syntax taocpp::pegtl)
