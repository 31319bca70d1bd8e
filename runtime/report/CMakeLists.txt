percuda_library(report SOURCES explanation_text.cpp LINKS percuda_runner)
