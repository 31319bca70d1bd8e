// For a processor that has no encoder.

#include "runtime/machine/code_space.hpp"

namespace percuda::machine {

std::unique_ptr<CodeSpace> new_code_space() { return nullptr; }

}  // namespace percuda::machine
