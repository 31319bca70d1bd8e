#include "runtime/mpi/changes.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/threads/threads.hpp"
#include "src/support/parts.hpp"

namespace percuda::mpi {
namespace {

using runtime::Access;
using ConstBytes = std::span<const std::byte>;

constexpr std::size_t page_bytes = 4096;
constexpr std::int64_t pages_of_chunk = 64;
constexpr std::size_t most_gathered_bytes = 1 << 30;

struct ChangedPage {
  std::size_t number = 0;
  std::array<std::byte, page_bytes> flips{};
};

template <class Byte>
std::span<Byte> page_of(std::span<Byte> bytes, std::size_t number) {
  return bytes.subspan(number * page_bytes, std::min(page_bytes, bytes.size() - number * page_bytes));
}

void for_each_page(std::size_t pages, FunctionRef<void(std::size_t)> visit) {
  threads::for_each_chunk(static_cast<std::int64_t>(pages), pages_of_chunk,
                          [&](std::size_t page, std::size_t end, int /*slot*/) {
                            for (; page < end; ++page) visit(page);
                          });
}

// The mask may be longer than the target.
void flip_bits(std::span<std::byte> target, ConstBytes mask) {
  using Words [[gnu::vector_size(16)]] = std::uint64_t;
  std::size_t at = 0;
  for (Words one, other; at + sizeof one <= target.size(); at += sizeof one) {
    std::memcpy(&one, &target[at], sizeof one);
    std::memcpy(&other, &mask[at], sizeof other);
    one ^= other;
    std::memcpy(&target[at], &one, sizeof one);
  }
  for (; at < target.size(); ++at) target[at] ^= mask[at];
}

// Leaves only the changed bits in `own`, and gives the numbers of the pages that have any.
std::vector<std::size_t> find_changes(std::span<std::byte> own, ConstBytes original) {
  static constexpr std::array<std::byte, page_bytes> zeros{};
  std::vector<char> has_changed(parts_of(own.size(), page_bytes));
  for_each_page(has_changed.size(), [&](std::size_t number) {
    const std::span<std::byte> page = page_of(own, number);
    if (!original.empty()) flip_bits(page, page_of(original, number));
    has_changed[number] = static_cast<char>(std::memcmp(page.data(), zeros.data(), page.size()) != 0);
  });
  std::vector<std::size_t> numbers;
  for (std::size_t number = 0; number < has_changed.size(); ++number) {
    if (has_changed[number]) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

Changes::Changes(runtime::ArrayPtr own, runtime::Array* original) : flips_(std::move(own)) {
  changed_ =
      find_changes(flips_->on_host(Access::Write), original ? original->on_host(Access::Read) : ConstBytes{});
}

void Changes::collect(World& world) {
  const std::span<std::byte> bytes = flips_->on_host(Access::Write);
  if (world.sum(changed_.size()) * sizeof(ChangedPage) > std::min(2 * bytes.size(), most_gathered_bytes))
    return world.reduce_by_or(bytes);
  std::vector<ChangedPage> pages(changed_.size());
  for (std::size_t at = 0; at < pages.size(); ++at) {
    pages[at].number = changed_[at];
    std::ranges::copy(page_of(bytes, changed_[at]), pages[at].flips.begin());
  }
  pages_ = world.gather(std::as_bytes(std::span(pages)));
  flips_.reset();
}

void Changes::apply_to(runtime::Array& original) const {
  const std::span<std::byte> bytes = original.on_host(Access::Write);
  std::vector<std::vector<ConstBytes>> masks(parts_of(bytes.size(), page_bytes));
  for (const ConstBytes part : pages_.parts) {
    for (const ChangedPage& page :
         std::span(reinterpret_cast<const ChangedPage*>(part.data()), part.size() / sizeof(ChangedPage)))
      masks[page.number].emplace_back(page.flips);
  }
  const ConstBytes reduced = flips_ ? flips_->on_host(Access::Read) : ConstBytes{};
  for_each_page(masks.size(), [&](std::size_t number) {
    const std::span<std::byte> page = page_of(bytes, number);
    if (flips_) return flip_bits(page, page_of(reduced, number));
    if (masks[number].size() == 1) return flip_bits(page, masks[number][0]);
    if (masks[number].empty()) return;
    // Ranks that have stored the same value must not undo each other.
    std::array<std::byte, page_bytes> flips{};
    for (const ConstBytes mask : masks[number])
      std::ranges::transform(flips, mask, flips.begin(), std::bit_or{});
    flip_bits(page, flips);
  });
}

}  // namespace percuda::mpi
