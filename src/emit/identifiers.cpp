#include "src/emit/identifiers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t "
    "class compl"
    " concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype "
    "default"
    " delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline "
    "int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct "
    "switch"
    " template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual "
    "void"
    " volatile wchar_t while xor xor_eq"
    " blockDim blockIdx gridDim threadIdx warpSize pc errno linux unix stdin stdout stderr math_errhandling "
    "L_tmpnam"
    " L_ctermid L_cuserid P_tmpdir dim3 CUstream_st ";

bool is_letter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }

// The headers that nvcc includes define macros in capitals, and with these prefixes.
bool may_be_macro(std::string_view name) {
  constexpr std::array<std::string_view, 4> prefixes{"cuda", "M_", "CUDA", "CU_"};
  return (name.size() > 2 && std::none_of(name.begin(), name.end(), [](char byte) { return byte >= 'a'; })) ||
         std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// A launcher's parameters have types such as `int64_t`.
std::string made_safe(const std::string& name) {
  const bool is_type = name.ends_with("_t") && (name.starts_with("int") || name.starts_with("uint"));
  const bool is_reserved = reserved_words.find(" " + name + " ") != std::string_view::npos;
  return is_type || is_reserved || may_be_macro(name) ? name + '_' : name;
}

}  // namespace

std::string Identifiers::claim(std::string_view wanted) {
  std::string stem;
  for (const char byte : wanted) {
    if (is_letter(byte) || (!stem.empty() && byte >= '0' && byte <= '9')) {
      stem += byte;
    } else if (!stem.empty() && stem.back() != '_') {
      stem += '_';
    }
  }
  if (stem.empty()) stem = wanted == "_" ? "topic" : "t";

  // A number can make a macro's name too: M_PI_2, dim3.
  std::string name = made_safe(stem);
  int& number = last_numbers_.try_emplace(stem, 1).first->second;
  while (!taken_.insert(name).second) name = made_safe(fmt::format("{}{}", stem, ++number));
  return name;
}

std::string as_comment(std::string_view text) {
  constexpr std::size_t longest = 160;
  std::string comment(trimmed(text.substr(0, longest)));
  std::replace_if(
      comment.begin(), comment.end(), [](char byte) { return byte < ' ' || byte > '~'; }, ' ');
  comment = trimmed(comment);
  // A backslash at the end would take in the next line.
  return comment.ends_with('\\') || comment.ends_with("?\?/") ? comment + " ." : comment;
}

std::string as_string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char byte : text) {
    // Two question marks may start a trigraph. Unlike a hexadecimal escape, an octal one ends by itself.
    if (byte == '"' || byte == '\\' || (byte == '?' && literal.back() == '?')) literal += '\\';
    literal += byte >= ' ' && byte <= '~' ? std::string(1, byte)
                                          : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  }
  return literal + '"';
}

}  // namespace percuda::emit
