# find_package(PerCUDA) gives the library PerCUDA::percuda, the program PerCUDA::percudac, and percuda_add_kernel.
include(${CMAKE_CURRENT_LIST_DIR}/PerCUDATargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/PerCUDAKernels.cmake)
