// For a processor that has no encoder.

#include "runtime/machine/code_space.hpp"

namespace percuda::machine {

CodeSpace* percuda_private_new_code_space() { return nullptr; }

}  // namespace percuda::machine
