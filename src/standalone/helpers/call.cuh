#pragma once

#include <list>
#include <mutex>
#include <utility>

#include "src/standalone/helpers/buffer.cuh"
#include "src/standalone/helpers/reports.cuh"

namespace pc {

// As much of a grid as one launch can cover.
struct Part {
  dim3 blocks;
  dim3 threads;
  std::int64_t first[3];  // Where it starts along each of Perl's axes.
};

// One call of a launcher. After its first error, it does nothing more.
class Call : public Status {
 public:
  static_assert(sizeof(Workspace) <= 1024, "the header's workspace has that much, and the board's room");
  const bool waits;

  // A call that `waits` has the symbol of a `__device__` variable for its workspace.
  Call(cudaStream_t on, const void* workspace, bool will_wait, int bits_of_sizes = 30)
      : Status(on, bits_of_sizes), waits(will_wait), given_workspace_(workspace) {}

  // Takes one of the caller's arrays, which is on the host or on the GPU.
  template <class Given>
  Buffer& borrow(const char* name, Given* elements, std::initializer_list<std::int64_t> shape) {
    Buffer& array = arguments_.emplace_back(*this, name, sizeof(Given), shape);
    if (array.bytes() == 0 || !require(elements != nullptr, name, " is a null pointer")) return array;
    array.adopt((char*)elements, /*may_write=*/!std::is_const_v<Given>);
    for (const Buffer& other : arguments_) {
      require(&other == &array || !other.conflicts_with(array), "alias: ", other.name, " and ", name,
              " share memory, and the kernel writes it");
    }
    require(waits || array.is_on_device(), name, " is not on the GPU");
    return array;
  }

  // The same, and gives its address on the GPU.
  template <class Element, class Given>
  Element* on_device(const char* name, Given* elements, std::initializer_list<std::int64_t> shape) {
    Buffer& array = borrow(name, elements, shape);
    return std::is_const_v<Given> ? array.to_read<Element>() : array.to_write<Element>();
  }

  // Null after an error.
  Workspace* workspace() {
    if (!workspace_ && waits) {
      // Calls that wait take turns with the one workspace that each GPU has for them.
      static std::mutex turns[16];
      if (!turn_) turn_ = std::unique_lock(turns[current_device() % 16]);
      succeeds(cudaGetSymbolAddress(reinterpret_cast<void**>(&workspace_), given_workspace_));
    } else if (!workspace_) {
      workspace_ = static_cast<Workspace*>(const_cast<void*>(given_workspace_));
    }
    return require(workspace_ != nullptr, "the workspace is a null pointer") ? workspace_ : nullptr;
  }

  // Where the next kernel is to leave its error, and to find its board.
  Fault* fault_record(const char* const* messages, const Grid& grid, const Grid& block = {}) {
    if (!workspace()) return nullptr;
    Report fresh{{}, messages, grid, block};
    fresh.fault.signals = reinterpret_cast<u64>(&workspace_->reports.signals);
    fresh.fault.board = reinterpret_cast<u64>(&workspace_->board);
    open_report<<<1, 1, 0, stream>>>(&workspace_->reports, fresh);
    may_have_fault_ |= messages != nullptr;
    return &workspace_->reports.latest.fault;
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

  // For a kernel whose blocks wait for each other, at a barrier in the board.
  template <class... Parameters, class... Arguments>
  void launch_together(void (*kernel)(Parameters...), u64 blocks, int threads, Arguments... arguments) {
    blocks = std::clamp<u64>(blocks, 1, resident_blocks(kernel, threads, 0));
    cudaLaunchAttribute together{};
    together.id = cudaLaunchAttributeCooperative;
    together.val.cooperative = 1;
    const cudaLaunchConfig_t launch{dim3(unsigned(blocks)), dim3(threads), 0, stream, &together, 1};
    if (!workspace() || !succeeds(cudaMemsetAsync(&workspace_->board, 0, sizeof(Board), stream))) return;
    succeeds(cudaLaunchKernelEx(&launch, kernel, arguments...));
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

  // Waits for the kernels that may have failed, and takes the first error out of the workspace.
  void take_fault() {
    Reports found;
    if (!std::exchange(may_have_fault_, false) || !download(&found, &workspace_->reports, sizeof found))
      return;
    if (found.signals.raised && succeeds(cudaMemsetAsync(&workspace_->reports, 0, sizeof found, stream)) &&
        synchronize())
      require(false, in_words(found.has_earlier ? found.earlier : found.latest));
  }

  // The same for kernels that earlier calls have enqueued.
  void take_earlier_fault() {
    may_have_fault_ = workspace() != nullptr;
    take_fault();
  }

  // Waits for the stream, and leaves the results in the caller's arrays.
  const char* wait() {
    for (Buffer& array : arguments_) array.give_back();
    synchronize();
    return error();
  }

 protected:
  std::list<Buffer> arguments_;

 private:
  int current_device() {
    int device = 0;
    succeeds(cudaGetDevice(&device));
    return device;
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

  const void* given_workspace_;
  Workspace* workspace_ = nullptr;
  bool may_have_fault_ = false;
  std::unique_lock<std::mutex> turn_;
};

}  // namespace pc
