#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// The way from an argument to a value inside it, for messages.
struct Path {
  const Path* parent = nullptr;
  // The key of a hash. With no parent, a name such as "$in" or "%code", or nothing for an element of `@_`.
  std::string_view name;
  std::optional<std::size_t> index;

  const Path& root() const { return parent ? parent->root() : *this; }
  int depth() const { return parent ? parent->depth() + 1 : 0; }
  std::string text() const;  // "$in->[2]{mass}"
};

// A Perl array, a hash or the body of a PerCUDA::Array, with the value that stands for it in a call.
struct Original {
  HeldSv body;
  Path root;
  percuda_value value{};  // Undef while its contents are being read.
  ListHandle list;
  HashHandle hash;
  bool has_read_only_part = false;
  bool shares_an_element = false;
};

// Copies Perl data of any shape for the library. What is reached twice is copied once.
class DataReader {
 public:
  // The result is good while this reader and `sv` are. It runs no Perl code.
  percuda_value read(pTHX_ SV* sv, const Path& path);

  const std::vector<Original>& originals() const { return originals_; }

 private:
  percuda_value read_reference(pTHX_ SV* reference, const Path& path);
  percuda_value read_element(pTHX_ SV* element, const Path& path, std::size_t holder);
  void read_array(pTHX_ AV* array, const Path& path, std::size_t number);
  void read_hash(pTHX_ HV* hash, const Path& path, std::size_t number);

  std::vector<Original> originals_;
  // Only for values with more than one owner: the number of the original that each is, or was found in.
  std::unordered_map<const SV*, std::size_t> numbers_;
};

}  // namespace percuda::perl
