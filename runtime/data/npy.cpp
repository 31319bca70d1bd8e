// A .npy file is a magic string, a version, the length of the header, the header, and the elements. The
// header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }

#include "runtime/data/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "runtime/data/array_builder.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = native_order == '<' ? '>' : '<';

struct NpyType {
  std::string_view code;
  Storage storage;
  bool is_complex = false;      // It is read as one more axis, of a real and an imaginary part.
  bool is_long_double = false;  // It is rounded to a double. As in NumPy, its format is this machine's.

  std::size_t bytes() const { return is_long_double ? sizeof(long double) : info(storage).bytes; }
};

constexpr std::array<NpyType, 16> npy_types{{
    {"i1", Storage::I8},
    {"u1", Storage::U8},
    {"i2", Storage::I16},
    {"u2", Storage::U16},
    {"i4", Storage::I32},
    {"u4", Storage::U32},
    {"i8", Storage::I64},
    {"u8", Storage::U64},
    {"f2", Storage::F16},
    {"f4", Storage::F32},
    {"f8", Storage::F64},
    {"b1", Storage::U8},
    {"f16", Storage::F64, false, true},
    {"c8", Storage::F32, true},
    {"c16", Storage::F64, true},
    {"c32", Storage::F64, true, true},
}};

struct NpyHeader {
  NpyType type{};
  bool swapped = false;
  bool fortran_order = false;
  Shape shape;
};

[[noreturn]] void fail_npy_header(std::string_view problem) {
  fail(Code::Data, fmt::format("the .npy header is damaged: {}", problem));
}

// Removes the first `count` bytes, and returns them.
std::string_view take(std::string_view& contents, std::size_t count) {
  if (contents.size() < count) fail_npy_header("the file ends inside it");
  const std::string_view taken = contents.substr(0, count);
  contents.remove_prefix(count);
  return taken;
}

std::string_view take_header(std::string_view& contents) {
  if (!contents.starts_with(npy_magic)) {
    fail(Code::Data, "this is not a .npy file",
         "write it with numpy.save; savez and tofile make other formats");
  }
  take(contents, npy_magic.size());
  const int version = static_cast<unsigned char>(take(contents, 2).front());
  if (version < 1 || version > 3) {
    fail(Code::Data, fmt::format("version {} of the .npy format is unknown; 1 to 3 can be read", version));
  }
  std::size_t length = 0;
  unsigned shift = 0;
  for (const char byte : take(contents, version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  return take(contents, length);
}

// The rest of the header, from the start of the key's value.
std::string_view value_in(std::string_view header, std::string_view key) {
  const std::size_t start =
      std::min(header.find(fmt::format("'{}'", key)), header.find(fmt::format("\"{}\"", key)));
  if (start == std::string_view::npos) fail_npy_header(fmt::format("it has no '{}'", key));
  const std::string_view rest = trimmed(header.substr(start + key.size() + 2));
  if (!rest.starts_with(':')) fail_npy_header(fmt::format("'{}' has no value", key));
  return trimmed(rest.substr(1));
}

void parse_descr(std::string_view value, NpyHeader& header) {
  const bool is_string = value.starts_with('\'') || value.starts_with('"');
  const std::string_view descr = is_string ? value.substr(1, value.find(value.front(), 1) - 1) : "a record";
  header.swapped = descr.starts_with(foreign_order);
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto* type = std::ranges::find(npy_types, code, &NpyType::code);
  if (type == npy_types.end()) {
    fail(Code::Data, fmt::format("elements of type {} cannot be read", excerpt(descr)),
         "save bool, integers, floats or complex numbers; astype(numpy.float64) converts");
  }
  header.type = *type;
}

Shape parse_npy_shape(std::string_view value) {
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) fail_npy_header("the shape is not a tuple");
  std::vector<std::string_view> extents = split(value.substr(1, end - 1), ',');
  if (trimmed(extents.back()).empty()) extents.pop_back();

  Shape shape;
  for (std::string_view text : extents) {
    text = trimmed(text);
    if (text.ends_with('L')) text.remove_suffix(1);  // Python 2's long integers.
    std::int64_t extent = 0;
    const auto [stop, error] = std::from_chars(text.begin(), text.end(), extent);
    if (error != std::errc{} || stop != text.end() || extent < 0) {
      fail_npy_header(fmt::format("{} is not an extent", excerpt(text)));
    }
    shape.push_back(extent);
  }
  return shape;
}

NpyHeader parse_npy_header(std::string_view text) {
  NpyHeader header;
  parse_descr(value_in(text, "descr"), header);
  const std::string_view order = value_in(text, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) fail_npy_header("fortran_order is not a bool");
  header.shape = parse_npy_shape(value_in(text, "shape"));
  if (header.shape.size() + (header.type.is_complex ? 1 : 0) > greatest_rank) {
    fail(Code::Data, fmt::format("the array has more than {} dimensions", greatest_rank));
  }
  return header;
}

// Where the file has the element with this index. In Fortran's order the first subscript varies fastest.
std::size_t place_in_file(std::size_t index, const NpyHeader& header) {
  if (!header.fortran_order) return index;
  std::size_t place = 0;
  for (std::size_t axis = header.shape.size(); axis > 0; --axis) {
    const auto extent = static_cast<std::size_t>(header.shape[axis - 1]);
    place = place * extent + index % extent;
    index /= extent;
  }
  return place;
}

void copy_npy_number(std::string_view source, const NpyHeader& header, std::byte* target) {
  std::array<char, sizeof(long double)> bytes{};
  if (header.swapped) {
    std::ranges::reverse_copy(source, bytes.begin());
  } else {
    std::ranges::copy(source, bytes.begin());
  }
  if (header.type.is_long_double) {
    const auto rounded = static_cast<double>(std::bit_cast<long double>(bytes));
    std::memcpy(target, &rounded, sizeof rounded);
  } else {
    std::memcpy(target, bytes.data(), source.size());
  }
}

runtime::ArrayPtr read_npy_elements(std::string_view source, const NpyHeader& header) {
  const NpyType& type = header.type;
  const std::size_t parts = type.is_complex ? 2 : 1;
  Shape shape = header.shape;
  if (type.is_complex) shape.push_back(2);
  const std::size_t count = runtime::checked_size(type.storage, shape);
  const std::size_t bytes = type.bytes();
  if (source.size() != count * bytes) {
    fail(Code::Data, fmt::format("the .npy header promises {} of elements, but {} follow it",
                                 counted(count * bytes, "byte"), source.size()));
  }
  auto array = std::make_shared<runtime::Array>(type.storage, shape.empty() ? Shape{1} : shape);
  const std::span<std::byte> target = array->on_host(runtime::Access::Overwrite);
  if (!header.fortran_order && !header.swapped && !type.is_long_double) {
    std::ranges::copy(std::as_bytes(std::span(source)), target.begin());
    return array;
  }
  const std::size_t stride = info(type.storage).bytes;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t place = place_in_file(index / parts, header) * parts + index % parts;
    copy_npy_number(source.substr(place * bytes, bytes), header, &target[index * stride]);
  }
  return array;
}

void write_npy_header(Storage storage, const Shape& shape, Writer& out) {
  std::vector<std::string> extents;
  for (const std::int64_t extent : shape) extents.push_back(std::to_string(extent));
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   info(storage).bytes == 1 ? '|' : native_order,
                                   std::ranges::find(npy_types, storage, &NpyType::storage)->code,
                                   joined(extents, ", "), shape.size() == 1 ? "," : "");
  // The elements start at a multiple of 64 bytes.
  const std::size_t preamble = npy_magic.size() + 4;
  header.append(63 - (preamble + header.size()) % 64, ' ') += '\n';
  out.write(npy_magic);
  out.write(
      std::string{1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)});
  out.write(header);
}

// NumPy has no type for all of perl's integers, so it gets the signed or the unsigned ones.
void write_wide_integers(const ArrayView& array, Writer& out) {
  bool has_negative = false;
  bool has_unsigned = false;
  std::vector<std::uint64_t> words(array.size());
  for (std::size_t index = 0; index < array.size(); ++index) {
    const Int128 value = array[index].value_or(Number{}).as_integer();
    has_negative |= value < 0;
    has_unsigned |= value > INT64_MAX;
    words[index] = static_cast<std::uint64_t>(value);
  }
  if (has_negative && has_unsigned) {
    fail(Code::Data, "no .npy type holds both negative integers and integers of 2**63 or more",
         "save it as .json or .csv");
  }
  write_npy_header(has_unsigned ? Storage::U64 : Storage::I64, array.shape(), out);
  out.write(std::as_bytes(std::span(words)));
}

}  // namespace

Argument read_npy(std::string_view contents, const Expected& expected) {
  const NpyHeader header = parse_npy_header(take_header(contents));
  const runtime::ArrayPtr array = read_npy_elements(contents, header);
  const Storage type = expected.type.value_or(array->storage());
  if (header.shape.empty() && !header.type.is_complex) return stored_scalar(type, ArrayView(array)[0]);
  return type == array->storage() ? array : array->converted(type);
}

void write_npy(const ArrayView& array, Writer& out) {
  if (const std::optional<std::size_t> hole = array.first_undef()) {
    fail(Code::Data,
         fmt::format("element {} is undef, which a .npy file cannot hold",
                     subscripts_text(array.shape(), *hole)),
         "save it as .json or .csv");
  }
  if (array.storage() == Storage::I128) return write_wide_integers(array, out);
  write_npy_header(array.storage(), array.shape(), out);
  out.write(array.bytes());
}

}  // namespace percuda::data
