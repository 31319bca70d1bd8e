#include "runtime/machine/code_space.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <new>

#include "runtime/machine/x86.hpp"

namespace percuda::machine {
namespace {

// One mapping, so that every jump reaches: the stubs of the exits, and then the code. Pages cost nothing
// until they are used.
constexpr std::size_t most_exits = 1 << 18;
constexpr std::size_t stubs_size = most_exits * X86Encoder::stub_size;
constexpr std::size_t space_size = stubs_size + (32 << 20);
constexpr std::size_t stubs_at_a_time = 256;

class X86Space final : public CodeSpace {
 public:
  explicit X86Space(Address memory) : stubs_(memory), entry_(memory + stubs_size), end_(entry_) {
    X86Encoder encoder(2, end_, stubs_);
    encoder.encode_entry();
    way_back_ = end_ + encoder.size();
    encoder.encode_return();
    place(encoder.bytes());
  }
  X86Space(const X86Space&) = delete;
  X86Space& operator=(const X86Space&) = delete;
  ~X86Space() override { munmap(const_cast<std::uint8_t*>(stubs_), space_size); }

  bool has_room() const override {
    return sites_.size() + 2 * longest_piece < most_exits &&
           end_ + longest_piece * X86Encoder::longest_encoding < stubs_ + space_size;
  }

  std::vector<Address> append(std::span<const Instruction> code, ExitNumber from) override {
    // Code that goes on from the end of the last piece replaces the jump there.
    if (from != no_exit && from == closing_exit_) {
      sites_[from].pop_back();
      end_ -= X86Encoder::jump_size;
    }
    const Address start = end_;
    X86Encoder encoder(code.size(), start, stubs_);
    std::vector<Address> labels;
    for (const Instruction& instruction : code) {
      if (instruction.opcode == Opcode::Label) labels.push_back(start + encoder.size());
      encoder.encode(instruction);
    }
    for (const auto& [exit, end] : encoder.exit_sites()) {
      while (exit >= sites_.size()) add_stubs();
      sites_[exit].push_back(start + end);
    }
    place(encoder.bytes());
    if (from != no_exit) link(from, start);
    closing_exit_ = code.back().exit;
    return labels;
  }

  void link(ExitNumber exit, Address target) override {
    for (const Address end : sites_[exit]) {
      const auto distance = static_cast<std::int32_t>(target - end);
      write(end - sizeof distance, {reinterpret_cast<Address>(&distance), sizeof distance});
    }
    sites_[exit] = {};
    if (exit == closing_exit_) closing_exit_ = no_exit;
  }

  Entry entry() const override { return reinterpret_cast<Entry>(const_cast<std::uint8_t*>(entry_)); }

 private:
  static void write(Address where, std::span<const std::uint8_t> bytes) {
    auto* const target = const_cast<std::uint8_t*>(where);
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(target) % getpagesize();
    const auto allow = [&](int access) {
      if (mprotect(target - lead, lead + bytes.size(), PROT_READ | access) != 0) throw std::bad_alloc();
    };
    allow(PROT_WRITE);
    std::memcpy(target, bytes.data(), bytes.size());
    allow(PROT_EXEC);
  }

  void place(std::span<const std::uint8_t> bytes) {
    write(end_, bytes);
    end_ += bytes.size();
  }

  void add_stubs() {
    const std::size_t first = sites_.size();
    const Address start = stubs_ + first * X86Encoder::stub_size;
    X86Encoder encoder(stubs_at_a_time, start, stubs_);
    for (std::size_t exit = first; exit < first + stubs_at_a_time; ++exit)
      encoder.encode_stub(exit, way_back_);
    write(start, encoder.bytes());
    sites_.resize(first + stubs_at_a_time);
  }

  Address stubs_;
  Address entry_;
  Address way_back_ = nullptr;
  Address end_;
  std::vector<std::vector<Address>> sites_;  // For each exit that is not linked, where its jumps end.
  ExitNumber closing_exit_ = no_exit;
};

}  // namespace

std::unique_ptr<CodeSpace> new_code_space() {
  void* const memory =
      mmap(nullptr, space_size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  return std::make_unique<X86Space>(static_cast<Address>(memory));
}

}  // namespace percuda::machine
