#include "runtime/opencl/opencl.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::opencl {
namespace {

[[noreturn]] void refuse() {
  fail(Code::Unavailable, "PerCUDA was built without OpenCL",
       "install Khronos' headers (Debian and Ubuntu: opencl-c-headers), and build it again");
}

}  // namespace

std::vector<Description> describe_devices() { refuse(); }
devices::Device& open_device(int /*ordinal*/) { refuse(); }
bool may_have_gpu() { return false; }
bool has_started() { return false; }

}  // namespace percuda::opencl
