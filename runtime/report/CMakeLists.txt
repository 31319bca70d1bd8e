percuda_library(report SOURCES duration_text.cpp explanation_text.cpp LINKS percuda_runner)
