#pragma once

// The host's side of a standalone file. It follows the prelude and the kernels.

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace pc {

// A check that a kernel makes. Its message is text[0], the first value, text[1] and so on.
struct Site {
  std::vector<std::string> text;
  std::vector<bool> fractions;  // Which of the values are.
};

// The arithmetic of the tests before a launch, which must not overflow.
inline i128 clamped(i128 value) { return std::clamp(value, -(i128{1} << 100), i128{1} << 100); }
inline i128 clamped_product(i128 left, i128 right) {
  const double rough = static_cast<double>(left) * static_cast<double>(right);
  return std::fabs(rough) < 0x1p101 ? clamped(left * right) : (rough < 0 ? -1 : 1) * (i128{1} << 100);
}

// One call. After its first error, it does nothing more.
class Launcher {
 public:
  // Extents, and the sizes of arrays, must be below 2 ** `size_bits`.
  Launcher(cudaStream_t stream, int size_bits) : stream_(stream), size_bits_(size_bits) {}
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher() {
    for (void* memory : allocated_) cudaFree(memory);
    if (signals_) cudaFreeHost(signals_);
  }

  void require(bool condition, const std::string& message) {
    if (!condition && error_.empty()) error_ = message;
  }

  template <class Number>
  i64 extent(const std::string& name, Number value) {
    const double size = static_cast<double>(value);
    require(size > -1 && size < std::ldexp(1.0, size_bits_),
            name + " must be from 0 to below 2**" + std::to_string(size_bits_));
    return error_.empty() ? static_cast<i64>(value) : 0;
  }

  // The array on the device. One that is on the host is copied there, and back if it is written.
  template <class Element>
  Element* array(const std::string& name, const void* elements, const std::vector<i64>& shape, bool written) {
    double count = 1;
    for (const i64 length : shape) count *= static_cast<double>(extent("each extent of " + name, length));
    const Borrowed borrowed{name, static_cast<char*>(const_cast<void*>(elements)),
                            extent("the size of " + name, count) * sizeof(Element), written};
    if (borrowed.bytes == 0) return nullptr;
    require(elements != nullptr, name + " is a null pointer");
    for (const Borrowed& other : arrays_) {
      const bool overlap =
          borrowed.given < other.given + other.bytes && other.given < borrowed.given + borrowed.bytes;
      require(!overlap || !(written || other.written),
              "alias: " + other.name + " and " + name + " share memory, and the kernel writes it");
    }
    cudaPointerAttributes place{};
    if (!error_.empty() || !succeeds(cudaPointerGetAttributes(&place, elements))) return nullptr;
    arrays_.push_back(borrowed);
    const bool is_there = place.type == cudaMemoryTypeDevice || place.type == cudaMemoryTypeManaged;
    return static_cast<Element*>(is_there ? borrowed.given
                                          : arrays_.back().copy = upload(elements, borrowed.bytes));
  }

  // Covers the grid, whose last axis runs along CUDA's x, by calls of `launch(blocks, threads, first,
  // fault)`. `first` is where that part starts along each axis: in cells, or with a fixed `block` in blocks.
  template <class Launch>
  void cover(const std::vector<i64>& grid, const std::vector<i64>& block, const Launch& launch) {
    grid_ = grid;
    block_ = block;
    if (!error_.empty() || std::count(grid.begin(), grid.end(), 0) > 0 || !make_fault_record()) return;
    constexpr i64 most_blocks[3] = {2147483647, 65535, 65535};
    i64 threads[3] = {1, 1, 1};
    i64 blocks[3] = {1, 1, 1};
    for (size_t along = 0; along < grid.size(); ++along) {
      const size_t axis = grid.size() - 1 - along;
      const i64 most = along == 2 ? std::min<i64>(64, 256 / (threads[0] * threads[1])) : 256 / threads[0];
      while (block.empty() && threads[along] < std::min(most, grid[axis])) threads[along] *= 2;
      if (!block.empty()) threads[along] = block[axis];
      blocks[along] = (grid[axis] + threads[along] - 1) / threads[along];
    }
    i64 at[3] = {};
    for (at[2] = 0; at[2] < blocks[2]; at[2] += most_blocks[2]) {
      for (at[1] = 0; at[1] < blocks[1]; at[1] += most_blocks[1]) {
        for (at[0] = 0; at[0] < blocks[0]; at[0] += most_blocks[0]) {
          i64 first[3] = {};
          for (size_t along = 0; along < grid.size(); ++along) {
            first[grid.size() - 1 - along] = at[along] * (block.empty() ? threads[along] : 1);
          }
          const auto part = [&](int along) {
            return std::min(blocks[along] - at[along], most_blocks[along]);
          };
          launch(dim3(part(0), part(1), part(2)), dim3(threads[0], threads[1], threads[2]), first, fault_);
          if (!succeeds(cudaGetLastError())) return;
        }
      }
    }
  }

  // Waits, and fetches the results. Null, or a message that lasts until this thread's next call.
  const char* finish(const std::vector<Site>& sites) {
    if (fault_ && succeeds(cudaStreamSynchronize(stream_)) && signals_->raised) {
      Fault fault;
      if (download(&fault, fault_, sizeof fault)) error_ = describe(sites[fault.site], fault);
    }
    for (const Borrowed& borrowed : arrays_) {
      if (borrowed.copy && borrowed.written) download(borrowed.given, borrowed.copy, borrowed.bytes);
    }
    static thread_local std::string message;
    message = error_;
    return message.empty() ? nullptr : message.c_str();
  }

 private:
  struct Borrowed {
    std::string name;
    char* given;
    size_t bytes;
    bool written;
    void* copy = nullptr;
  };

  bool succeeds(cudaError_t status) {
    if (status != cudaSuccess) require(false, std::string("CUDA: ") + cudaGetErrorString(status));
    return error_.empty();
  }

  void* upload(const void* source, size_t bytes) {
    void* memory = nullptr;
    if (!succeeds(cudaMalloc(&memory, bytes))) return nullptr;
    allocated_.push_back(memory);
    succeeds(cudaMemcpyAsync(memory, source, bytes, cudaMemcpyHostToDevice, stream_));
    return memory;
  }

  bool download(void* target, const void* source, size_t bytes) {
    return error_.empty() &&
           succeeds(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToHost, stream_)) &&
           succeeds(cudaStreamSynchronize(stream_));
  }

  bool make_fault_record() {
    if (!succeeds(cudaMallocHost(&signals_, sizeof(Signals)))) return false;
    *signals_ = {};
    Fault clean;
    clean.signals = reinterpret_cast<u64>(signals_);
    fault_ = static_cast<Fault*>(upload(&clean, sizeof clean));
    return error_.empty();
  }

  static std::string spell(FaultValue value, bool is_fraction) {
    if (!is_fraction)
      return value.negative ? std::to_string(static_cast<i64>(value.bits)) : std::to_string(value.bits);
    const double number = bit_cast<double>(value.bits);
    if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number < 0 ? "-Inf" : "Inf";
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.15g", number);
    return digits;
  }

  std::string describe(const Site& site, const Fault& fault) const {
    std::string text = site.text[0];
    for (size_t at = 0; at < site.fractions.size(); ++at) {
      text += spell(fault.values[at], site.fractions[at]) + site.text[at + 1];
    }
    return grid_.empty() || fault.cell == after_all_cells ? text : text + place_of(fault.cell);
  }

  // With a fixed block, the cells are numbered block by block, and one more number stands for a whole block.
  std::string place_of(u64 cell) const {
    u64 threads = 1;
    for (const i64 side : block_) threads *= side;
    u64 inner = block_.empty() ? 0 : cell % (threads + 1);
    u64 outer = block_.empty() ? cell : cell / (threads + 1);
    const char* const words = inner == threads ? ", in the block that starts at (" : ", in the cell (";
    std::string text = ")";
    for (size_t axis = grid_.size(); axis-- > 0;) {
      const u64 side = block_.empty() ? 1 : block_[axis];
      const u64 blocks = (grid_[axis] + side - 1) / side;
      text.insert(0, (axis == 0 ? "$" : ", $") + std::string(1, "xyz"[axis]) + " = " +
                         std::to_string(outer % blocks * side + inner % side));
      outer /= blocks;
      inner /= side;
    }
    return words + text;
  }

  cudaStream_t stream_;
  int size_bits_;
  std::string error_;
  std::vector<Borrowed> arrays_;
  std::vector<void*> allocated_;
  std::vector<i64> grid_;
  std::vector<i64> block_;
  Signals* signals_ = nullptr;
  Fault* fault_ = nullptr;
};

}  // namespace pc
