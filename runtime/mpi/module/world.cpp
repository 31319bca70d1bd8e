#include "runtime/mpi/world.hpp"

#include <mpi.h>

#include <algorithm>
#include <climits>
#include <stdexcept>

namespace percuda::mpi {
namespace {

constexpr int root = 0;
constexpr int tag = 0;

// MPI counts in an int, and a reduction takes buffers as large as its message.
template <class Visit>
void for_each_piece(std::span<std::byte> bytes, const Visit& visit) {
  constexpr std::size_t piece = 16 << 20;
  for (std::size_t at = 0; at < bytes.size(); at += piece)
    visit(&bytes[at], static_cast<int>(std::min(piece, bytes.size() - at)));
}

class CommWorld final : public World {
 public:
  CommWorld() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) throw std::runtime_error("this MPI lacks MPI_THREAD_SERIALIZED");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank_);
    MPI_Comm_free(&machine);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int local_rank() const override { return local_rank_; }

  void broadcast(std::span<std::byte> bytes) override {
    for_each_piece(
        bytes, [](std::byte* start, int count) { MPI_Bcast(start, count, MPI_BYTE, root, MPI_COMM_WORLD); });
  }

  void reduce_by_or(std::span<std::byte> bytes) override {
    for_each_piece(bytes, [&](std::byte* start, int count) {
      const bool is_root = rank_ == root;
      MPI_Reduce(is_root ? MPI_IN_PLACE : start, is_root ? start : nullptr, count, MPI_BYTE, MPI_BOR, root,
                 MPI_COMM_WORLD);
    });
  }

  Gathered gather(std::span<const std::byte> own) override {
    const int count = checked_count(own.size());
    std::vector<int> counts(rank_ == root ? size_ : 0);
    MPI_Gather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, root, MPI_COMM_WORLD);
    std::vector<int> starts{0};
    for (const std::size_t bytes : counts) starts.push_back(checked_count(starts.back() + bytes));
    auto* const all = static_cast<std::byte*>(::operator new(starts.back()));
    Gathered gathered{.memory = {all, [](std::byte* bytes) { ::operator delete(bytes); }}};
    MPI_Gatherv(own.data(), count, MPI_BYTE, all, counts.data(), starts.data(), MPI_BYTE, root,
                MPI_COMM_WORLD);
    for (std::size_t at = 0; at < counts.size(); ++at)
      gathered.parts.emplace_back(all + starts[at], counts[at]);
    return gathered;
  }

  std::uint64_t sum(std::uint64_t own) override {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return own;
  }

  void send(int receiver, std::int64_t word) override {
    MPI_Send(&word, 1, MPI_INT64_T, receiver, tag, MPI_COMM_WORLD);
  }

  std::optional<Envelope> try_receive() override {
    int has_come = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &has_come, &status);
    if (!has_come) return std::nullopt;
    Envelope envelope{.sender = status.MPI_SOURCE};
    MPI_Recv(&envelope.word, 1, MPI_INT64_T, envelope.sender, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return envelope;
  }

  void enter_barrier() override { MPI_Ibarrier(MPI_COMM_WORLD, &barrier_); }

  bool has_passed_barrier() override {
    int has_passed = 0;
    MPI_Test(&barrier_, &has_passed, MPI_STATUS_IGNORE);
    return has_passed;
  }

  void finalise() override { MPI_Finalize(); }

 private:
  static int checked_count(std::size_t bytes) {
    if (bytes > INT_MAX) throw std::length_error("the cells of one loop have printed more than 2 GiB");
    return static_cast<int>(bytes);
  }

  int rank_ = 0;
  int size_ = 0;
  int local_rank_ = 0;
  MPI_Request barrier_ = MPI_REQUEST_NULL;
};

}  // namespace

// Never destroyed: it is last used while the program exits.
extern "C" [[gnu::visibility("default")]] World* percuda_join_world_1() { return new CommWorld; }

}  // namespace percuda::mpi
