#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// Compiles the sub that the hash `sub` describes, and asks the PerCUDA::Names object `names` for the names
// around it. Returns a mortal reference that stands for the kernel, or dies, perhaps with a refusal.
SV* compile_kernel(pTHX_ HV* sub, SV* names, bool sub_is_text);

// The kernel that such a reference stands for. It is null in another thread's copy of the reference.
std::shared_ptr<percuda_kernel> compiled_kernel(SV* compiled);

}  // namespace percuda::perl
