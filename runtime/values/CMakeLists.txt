percuda_library(values SOURCES lists.cpp nesting.cpp rectangles.cpp LINKS percuda_array)
