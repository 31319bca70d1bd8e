#include "src/percudac/perl/wire.hpp"

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "runtime/data/array_builder.hpp"
#include "runtime/values/lists.hpp"
#include "src/percudac/data.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::cli {
namespace {

using runtime::HashPtr;
using runtime::ListPtr;
using runtime::Text;

constexpr char text_kind = 's';
constexpr char list_kind = 'a';
constexpr char hash_kind = 'h';

struct Head {
  char kind;
  std::uint64_t bits = 0;
};

Head head_of(const Argument& item) {
  return match(
      item,
      [](const Scalar& scalar) {
        const PackedScalar packed = PackedScalar::from(scalar);
        return Head{static_cast<char>(packed.kind), packed.bits};
      },
      [](const Text& text) {
        return Head{text_kind, text.bytes.size()};
      },
      [](const HashPtr&) { return Head{hash_kind}; }, [](const auto&) { return Head{list_kind}; });
}

void send_word(std::uint64_t word, Writer& out) { out.write(std::as_bytes(std::span(&word, 1))); }

template <class HeadAt>
void send_heads(std::size_t count, const HeadAt& head_at, Writer& out) {
  send_word(count, out);
  for (std::size_t index = 0; index < count; ++index) out.write(std::string(1, head_at(index).kind));
  for (std::size_t index = 0; index < count; ++index) send_word(head_at(index).bits, out);
}

// Sends the subarray that starts at element `next`, and moves `next` past it.
void send_rows(const ArrayView& array, std::size_t depth, std::size_t& next, Writer& out) {
  const auto length = static_cast<std::size_t>(array.shape()[depth]);
  const bool is_row = depth + 1 == array.shape().size();
  const auto head_at = [&](std::size_t index) {
    return is_row ? head_of(array[next + index]) : Head{list_kind};
  };
  send_heads(length, head_at, out);
  if (is_row) next += length;
  for (std::size_t row = 0; !is_row && row < length; ++row) send_rows(array, depth + 1, next, out);
}

void send_contents(const Argument& item, Writer& out) {
  match(
      item, [](const Scalar&) {}, [&](const Text& text) { out.write(text.bytes); },
      [&](const ListPtr& list) { send_list(*list, out); },
      [&](const HashPtr& hash) {
        runtime::List pairs;
        for (const auto& [key, value] : hash->entries) {
          runtime::append(pairs, Text{key});
          runtime::append(pairs, value);
        }
        send_list(pairs, out);
      },
      [&](const auto&) {
        std::size_t next = 0;
        send_rows(ArrayView(item), 0, next, out);
      });
}

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) fail(Code::Internal, "perl's results are cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::uint64_t take_word(std::string_view& bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, take_bytes(bytes, sizeof word).data(), sizeof word);
  return word;
}

HashPtr receive_hash(std::string_view& bytes) {
  const ListPtr pairs = receive_list(bytes);
  auto hash = std::make_shared<runtime::Hash>();
  for (std::size_t at = 0; at + 1 < runtime::length_of(*pairs); at += 2) {
    hash->entries.emplace_back(std::get<Text>(runtime::item_of(*pairs, at)).bytes,
                               runtime::item_of(*pairs, at + 1));
  }
  return hash;
}

Argument receive_item(Head head, std::string_view& bytes) {
  switch (head.kind) {
    case text_kind: return Text{std::string(take_bytes(bytes, head.bits))};
    case list_kind: return receive_list(bytes);
    case hash_kind: return receive_hash(bytes);
    default: return PackedScalar{static_cast<PackedScalar::Kind>(head.kind), head.bits}.unpacked();
  }
}

}  // namespace

void send_list(const runtime::List& list, Writer& out) {
  const auto head_at = [&](std::size_t index) { return head_of(runtime::item_of(list, index)); };
  send_heads(runtime::length_of(list), head_at, out);
  if (const auto* items = std::get_if<std::vector<Argument>>(&list.items)) {
    for (const Argument& item : *items) send_contents(item, out);
  }
}

ListPtr receive_list(std::string_view& bytes) {
  const std::string_view kinds = take_bytes(bytes, take_word(bytes));
  std::string_view words = take_bytes(bytes, kinds.size() * sizeof(std::uint64_t));
  auto list = std::make_shared<runtime::List>();
  for (const char kind : kinds) runtime::append(*list, receive_item({kind, take_word(words)}, bytes));
  return list;
}

}  // namespace percuda::cli
