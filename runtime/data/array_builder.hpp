#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/data/array_view.hpp"

namespace percuda::data {

// A Perl scalar in nine bytes. The kinds of number are their `pack` letters.
struct PackedScalar {
  enum class Kind : char { Signed = 'q', Unsigned = 'Q', Fraction = 'd', Undef = 'u' };

  static PackedScalar from(const Scalar& scalar);
  Scalar unpacked() const;

  Kind kind = Kind::Undef;
  std::uint64_t bits = 0;
};

bool equals_a_double(Number number);

// The scalar as a variable of this type would hold it.
Number stored_scalar(Storage type, const Scalar& scalar);

// Collects the elements of an array whose shape and storage are known only at its end.
class ArrayBuilder {
 public:
  // Says where the element with this index came from, for a message.
  using Place = std::function<std::string(std::size_t)>;

  void add(const Scalar& element);
  std::size_t size() const { return kinds_.size(); }

  // A typed array by the store rule or, with no type, an untyped one that holds every element exactly.
  Argument finish(const Shape& shape, std::optional<Storage> type) const;
  Argument finish(const Shape& shape, std::optional<Storage> type, const Place& place) const;

 private:
  Scalar element(std::size_t index) const { return PackedScalar{kinds_[index], bits_[index]}.unpacked(); }
  bool holds(PackedScalar::Kind kind) const;
  runtime::ArrayPtr typed(const Shape& shape, Storage type, const Place& place) const;
  runtime::UntypedArrayPtr untyped(const Shape& shape, const Place& place) const;

  std::vector<PackedScalar::Kind> kinds_;
  std::vector<std::uint64_t> bits_;
};

}  // namespace percuda::data
