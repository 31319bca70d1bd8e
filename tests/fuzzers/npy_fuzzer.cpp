// Any bytes give a value or an Error, and an array that was read comes back the same from a file of its own.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/data/npy.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::data {
namespace {

std::optional<Argument> read_or_refuse(std::string_view contents, const Expected& expected) {
  try {
    return read_npy(contents, expected);
  } catch (const Error& error) {
    if (error.diagnostic().code == Code::Internal) throw;
    return std::nullopt;
  }
}

std::string saved(const ArrayView& array) {
  const Descriptor file(::memfd_create("saved", MFD_CLOEXEC));
  Writer writer(file.number(), "memory");
  write_npy(array, writer);
  writer.flush();
  ::lseek(file.number(), 0, SEEK_SET);
  return read_to_end(file, "memory");
}

void read_and_save(std::string_view contents) {
  read_or_refuse(contents, {.type = Storage::I16});
  const std::optional<Argument> value = read_or_refuse(contents, {});
  if (!value || !is_reference(*value)) return;
  const ArrayView array(*value);
  const Argument again = read_npy(saved(array), {});
  const ArrayView copy(again);
  const bool is_same = copy.storage() == array.storage() && copy.shape() == array.shape() &&
                       std::ranges::equal(copy.bytes(), array.bytes());
  if (!is_same) std::abort();
}

}  // namespace
}  // namespace percuda::data

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer asks for this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  percuda::data::read_and_save({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
