#pragma once

// The host's side of a standalone file. It follows the prelude and the kernels.

#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <initializer_list>
#include <mutex>
#include <string>

#include "src/prelude/fault.hpp"
#include "src/prelude/launch_shapes.hpp"

namespace pc {

// The arithmetic of the tests before a launch, which must not overflow.
inline i128 clamped(i128 value) { return std::clamp(value, -(i128{1} << 100), i128{1} << 100); }
inline i128 clamped_product(i128 left, i128 right) {
  const double rough = static_cast<double>(left) * static_cast<double>(right);
  return std::fabs(rough) < 0x1p101 ? clamped(left * right) : (rough < 0 ? -1 : 1) * (i128{1} << 100);
}

// Extents by Perl's axes: $x, $y and $z. The last axis runs along CUDA's x.
struct Grid {
  int rank = 0;
  std::int64_t extents[3] = {1, 1, 1};

  Grid() = default;
  Grid(std::initializer_list<std::int64_t> given) {
    for (const std::int64_t extent : given) extents[rank++] = extent;
  }
  std::int64_t operator[](int axis) const { return extents[axis]; }
  u64 count() const { return u64(extents[0]) * extents[1] * extents[2]; }
  Triple in_cuda_order() const {
    Triple sides{1, 1, 1};
    std::reverse_copy(extents, extents + rank, sides.begin());
    return sides;
  }
};

// A cell.
struct Point {
  i128 x, y, z;
};

// Whether an offset, which is linear in each counter, is inside an array for all cells.
template <class Offset>
bool stays_within(i128 size, const Grid& grid, Offset offset_at) {
  for (int corner = 0; corner < 8; ++corner) {
    const auto edge = [&](int axis) { return corner >> axis & 1 ? grid[axis] - 1 : 0; };
    const i128 offset = offset_at(Point{edge(0), edge(1), edge(2)});
    if (offset < 0 || offset >= size) return false;
  }
  return true;
}

// Whether an offset with these strides differs between any two cells.
inline bool differs_between_cells(const Grid& grid, std::array<i128, 3> strides) {
  std::array<std::pair<i128, i128>, 3> steps;  // Their length, and how many there are.
  for (int axis = 0; axis < 3; ++axis)
    steps[axis] = {std::max(strides[axis], -strides[axis]), grid[axis] - 1};
  std::sort(steps.begin(), steps.end());
  i128 reach = 0;
  for (const auto& [length, count] : steps) {
    if (count > 0 && length <= reach) return false;
    reach += length * count;
  }
  return true;
}

// For wide loads and stores.
template <class... Elements>
bool start_aligned(const Elements*... arrays) {
  return ((reinterpret_cast<std::uintptr_t>(arrays) % 16 == 0) && ...);
}

// The error of one launch, with what the host needs to put it in words.
struct Report {
  Fault fault;
  const char* const* messages;  // By site. `%d` and `%g` stand for the values.
  Grid grid;
  Grid block;  // Only for a kernel that sets its own.
};

// The start of a workspace. A kernel that gathers totals has its board after it.
struct alignas(16) Reports {
  Report latest;
  Report earlier;
  bool has_earlier;
  Signals signals;
};

// Runs before a kernel that may fail, and keeps the first error of those before it.
static __global__ void open_report(Reports* reports, Report fresh) {
  if (reports->signals.raised && !reports->has_earlier) {
    reports->earlier = reports->latest;
    reports->has_earlier = true;
  }
  reports->latest = fresh;
}

// A number as perl prints it.
inline std::string in_digits(FaultValue value, bool is_float) {
  if (!is_float) return value.negative ? std::to_string(i64(value.bits)) : std::to_string(value.bits);
  const double number = bit_cast<double>(value.bits);
  if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number < 0 ? "-Inf" : "Inf";
  char digits[32];
  std::snprintf(digits, sizeof digits, "%.15g", number);
  return digits;
}

// With a fixed block, the cells are numbered block by block, and one more number stands for a whole block.
inline std::string place_of(u64 cell, const Grid& grid, const Grid& block) {
  if (grid.rank == 0 || cell == after_all_cells) return "";
  const u64 numbers = block.rank == 0 ? 1 : block.count() + 1;
  u64 inner = cell % numbers;
  u64 outer = cell / numbers;
  const char* const words = inner == block.count() ? ", in the block that starts at (" : ", in the cell (";
  std::string text = ")";
  for (int axis = grid.rank; axis-- > 0;) {
    const u64 blocks = parts_in(grid[axis], block[axis]);
    const u64 subscript = outer % blocks * block[axis] + inner % block[axis];
    text.insert(0, std::string(axis == 0 ? "$" : ", $") + "xyz"[axis] + " = " + std::to_string(subscript));
    outer /= blocks;
    inner /= block[axis];
  }
  return words + text;
}

inline std::string in_words(const Report& report) {
  std::string text;
  const FaultValue* value = report.fault.values;
  for (const char* at = report.messages[report.fault.site]; *at != '\0'; ++at) {
    const bool is_value = *at == '%' && *++at != '%';
    text += is_value ? in_digits(*value++, *at == 'g') : std::string(1, *at);
  }
  return text + place_of(report.fault.cell, report.grid, report.block);
}

// As much of a grid as one launch can cover.
struct Part {
  dim3 blocks;
  dim3 threads;
  std::int64_t first[3];  // Where it starts along each of Perl's axes.
};

// One call of a launcher. After its first error, it does nothing more.
template <int Arrays, int SizeBits>
class Call {
 public:
  static_assert(sizeof(Reports) <= 1024, "a workspace has that much before its board");
  const cudaStream_t stream;

  // A call that `waits` has the symbol of a `__device__` variable for its workspace.
  Call(cudaStream_t on, const void* workspace, bool waits)
      : stream(on), workspace_(workspace), waits_(waits) {
    message().clear();
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    for (const Borrowed& array : arrays_) {
      if (array.copy) cudaFree(array.copy);
    }
  }

  // Null, or a message that lasts until this thread's next call.
  const char* error() const { return message().empty() ? nullptr : message().c_str(); }

  template <class... Words>
  bool require(bool condition, Words... words) {
    if (!condition && !error()) ((message() += words), ...);
    return !error();
  }

  template <class Number>
  std::int64_t size_from(const char* what, const char* name, Number value) {
    const bool fits = double(value) > -1 && double(value) < double(1ULL << SizeBits);
    const char* const limit = SizeBits == 30 ? "2**30" : "2**62";
    return require(fits, what, name, " must be from 0 to below ", limit) ? std::int64_t(value) : 0;
  }

  // The array on the device. One that is on the host is copied there, and back unless it is `const`.
  template <class Element, class Given>
  Element* on_device(const char* name, Given* elements, std::initializer_list<std::int64_t> shape) {
    double count = 1;
    for (const std::int64_t extent : shape) count *= double(size_from("each extent of ", name, extent));
    Borrowed& array = arrays_[borrowed_++];
    array = {name, (char*)elements, size_from("the size of ", name, count) * sizeof(Element),
             !std::is_const_v<Given>};
    if (array.bytes == 0 || !require(elements != nullptr, name, " is a null pointer")) return nullptr;
    for (const Borrowed* other = arrays_.data(); other != &array; ++other) {
      const bool overlap = other->bytes > 0 && array.given < other->given + other->bytes &&
                           other->given < array.given + array.bytes;
      require(!overlap || !(array.is_written || other->is_written), "alias: ", other->name, " and ", name,
              " share memory, and the kernel writes it");
    }
    cudaPointerAttributes place{};
    if (!succeeds(cudaPointerGetAttributes(&place, elements))) return nullptr;
    if (place.type == cudaMemoryTypeDevice || place.type == cudaMemoryTypeManaged) {
      return reinterpret_cast<Element*>(array.given);
    }
    if (require(waits_, name, " is not on the GPU") && succeeds(cudaMalloc(&array.copy, array.bytes))) {
      succeeds(cudaMemcpyAsync(array.copy, elements, array.bytes, cudaMemcpyHostToDevice, stream));
    }
    return static_cast<Element*>(array.copy);
  }

  // Where the next kernel is to leave its error, and to find its board.
  Fault* fault_record(const char* const* messages, const Grid& grid, const Grid& block = {}) {
    if (waits_) {
      // Calls that wait take turns with the one workspace that each GPU has for them.
      static std::mutex turns[16];
      turn_ = std::unique_lock(turns[current_device() % 16]);
      succeeds(cudaGetSymbolAddress(reinterpret_cast<void**>(&reports_), workspace_));
    } else {
      use_given_workspace();
    }
    if (error()) return nullptr;
    Report fresh{{}, messages, grid, block};
    fresh.fault.signals = reinterpret_cast<u64>(&reports_->signals);
    fresh.fault.board = reinterpret_cast<u64>(reports_ + 1);
    open_report<<<1, 1, 0, stream>>>(reports_, fresh);
    return &reports_->latest.fault;
  }

  // One thread for each cell. A part's `first` counts cells.
  template <class Launch>
  void cover_cells(const Grid& grid, int width, int threads, Launch launch) {
    Triple blocks = grid.in_cuda_order();
    const Triple block = block_for(blocks, width, threads);
    for (int along = 0; along < 3; ++along) blocks[along] = parts_in(blocks[along], block[along]);
    cover(grid.rank, blocks, dim3(block[0], block[1], block[2]), block, launch);
  }

  // A part's `first` counts blocks.
  template <class Launch>
  void cover_blocks(const Grid& blocks, dim3 threads, Launch launch) {
    cover(blocks.rank, blocks.in_cuda_order(), threads, {1, 1, 1}, launch);
  }

  // A kernel that needs many registers allows fewer threads in a block.
  template <class Kernel>
  int threads_allowed(Kernel* kernel, int wanted) {
    cudaFuncAttributes limits{};
    if (!succeeds(cudaFuncGetAttributes(&limits, kernel))) return wanted;
    while (wanted > limits.maxThreadsPerBlock) wanted /= 2;
    return wanted;
  }

  template <class Kernel>
  u64 resident_blocks(Kernel* kernel, int threads, unsigned shared_bytes) {
    int blocks = 0;
    succeeds(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes));
    return u64(device_attribute(cudaDevAttrMultiProcessorCount)) * std::max(blocks, 1);
  }

  int device_attribute(cudaDeviceAttr attribute) {
    int value = 0;
    succeeds(cudaDeviceGetAttribute(&value, attribute, current_device()));
    return value;
  }

  bool has_launched() { return succeeds(cudaGetLastError()); }

  bool use_given_workspace() {
    reports_ = static_cast<Reports*>(const_cast<void*>(workspace_));
    return require(reports_ != nullptr, "the workspace is a null pointer");
  }

  // Takes the first error out of the workspace, if a kernel has left one.
  void take_fault() {
    Reports found;
    if (!reports_ || !download(&found, reports_, sizeof found) || !found.signals.raised) return;
    succeeds(cudaMemsetAsync(reports_, 0, sizeof found, stream));
    if (succeeds(cudaStreamSynchronize(stream)))
      message() = in_words(found.has_earlier ? found.earlier : found.latest);
  }

  // Waits for the stream, and brings back the host's arrays.
  const char* wait() {
    succeeds(cudaStreamSynchronize(stream));
    for (const Borrowed& array : arrays_) {
      if (array.copy && array.is_written) download(array.given, array.copy, array.bytes);
    }
    return error();
  }

 private:
  struct Borrowed {
    const char* name;
    char* given;
    size_t bytes;
    bool is_written;
    void* copy;
  };

  static std::string& message() {
    thread_local std::string text;
    return text;
  }

  bool succeeds(cudaError_t status) {
    return require(status == cudaSuccess, "CUDA: ", cudaGetErrorString(status));
  }

  int current_device() {
    int device = 0;
    succeeds(cudaGetDevice(&device));
    return device;
  }

  bool download(void* target, const void* source, size_t bytes) {
    return !error() && succeeds(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToHost, stream)) &&
           succeeds(cudaStreamSynchronize(stream));
  }

  template <class Launch>
  void cover(int rank, const Triple& blocks, dim3 threads, const Triple& scale, Launch launch) {
    const Triple most{2147483647, 65535, 65535};
    Triple at{};
    const auto count = [&](int along) { return unsigned(std::min(blocks[along] - at[along], most[along])); };
    for (at[2] = 0; at[2] < blocks[2]; at[2] += most[2]) {
      for (at[1] = 0; at[1] < blocks[1]; at[1] += most[1]) {
        for (at[0] = 0; at[0] < blocks[0] && !error(); at[0] += most[0]) {
          Part part{dim3(count(0), count(1), count(2)), threads, {}};
          for (int along = 0; along < rank; ++along) part.first[rank - 1 - along] = at[along] * scale[along];
          launch(part);
          has_launched();
        }
      }
    }
  }

  const void* workspace_;
  bool waits_;
  std::array<Borrowed, Arrays> arrays_{};
  int borrowed_ = 0;
  Reports* reports_ = nullptr;
  std::unique_lock<std::mutex> turn_;
};

}  // namespace pc
