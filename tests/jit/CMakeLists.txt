percuda_test(jit SOURCES jit_test.cpp LINKS percuda_jit)
target_compile_definitions(jit_test PRIVATE PERCUDA_HAS_LLVM=$<TARGET_EXISTS:percuda_llvm>)
