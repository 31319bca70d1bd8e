#include "runtime/data/npy.hpp"
#include "src/percudac/data.hpp"

#include <fmt/core.h>

#include "runtime/data/value.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

using namespace std::string_view_literals;

std::string npy_file(std::string_view header, std::string_view elements, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return fmt::format("\x93NUMPY{}{}{}{}{}", version, '\0', length, header, elements);
}

std::string npy_header(std::string_view descr, std::string_view shape, std::string_view fortran = "False") {
  return fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", descr, fortran, shape);
}

template <class Element>
std::string bytes_of(const std::vector<Element>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)};
}

TEST(Npy, ReadsEachLayout) {
  const std::vector<std::pair<std::string, std::string_view>> cases{
      {npy_file(npy_header("'|b1'", "(2,)"), "\1\0"sv), "C [1,0]"},
      {npy_file(npy_header("'<i2'", "(1, 2)"), "\1\2\xFF\xFF"), "s [[513,-1]]"},
      {npy_file(npy_header("'>u2'", "(2,)"), "\1\2\3\4", 2), "S [258,772]"},
      {npy_file(npy_header("'>f4'", "(1,)"), "\x3F\xC0\0\0"sv, 3), "f [1.5]"},
      {npy_file(npy_header("'<f2'", "(1,)"), "\0\xC1"sv), "f16 [-2.5]"},
      {npy_file(npy_header("'|u1'", "(2, 3)", "True"), "\1\4\2\5\3\6"), "C [[1,2,3],[4,5,6]]"},
      {npy_file(npy_header("'|u1'", "(2, 1, 2)", "True"), "\1\3\2\4"), "C [[[1,2]],[[3,4]]]"},
      {npy_file(npy_header("'|i1'", "()"), "\xFE"), "-2"},
      {npy_file(npy_header("'<f8'", "(2, 0)"), ""), "d [[],[]]"},
      {npy_file(R"({"shape":(1L,),"fortran_order":False,"descr":"u1"})", "\7"), "C [7]"},
      {npy_file(npy_header("'>c8'", "()"), "\x3F\xC0\0\0\xC0\0\0\0"sv), "f [1.5,-2]"},
      {npy_file(npy_header("'=c16'", "(2, 2)", "True"), bytes_of<double>({1, 2, 5, 6, 3, 4, 7, 8})),
       "d [[[1,2],[3,4]],[[5,6],[7,8]]]"},
      {npy_file(npy_header("'=f16'", "(2,)"), bytes_of<long double>({0.1L, -1e400L})), R"(d [0.1,"-Inf"])"},
      {npy_file(npy_header("'=c32'", "(1,)"), bytes_of<long double>({1, -2})), "d [[1,-2]]"},
  };
  for (const auto& [file, want] : cases) EXPECT_EQ(describe(read_npy(file, {})), want);
  EXPECT_EQ(describe(read_npy(cases[1].first, {Storage::F64})), "d [[513,-1]]");
}

TEST(Npy, RefusesWhatItCannotTrust) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"PK\3\4", "this is not a .npy file"},
      {npy_file(npy_header("'<f8'", "(1,)"), "", 4), "version 4 of the .npy format is unknown"},
      {npy_file(npy_header("'<f8'", "(1,)"), "1234"), "promises 8 bytes of elements, but 4 follow"},
      {npy_file(npy_header("'|u1'", "(1,)"), "12"), "promises 1 byte of elements, but 2 follow"},
      {npy_file(npy_header("'|u1'", "(1000000000000,)"), "1"), "promises 1000000000000 bytes"},
      {npy_file(npy_header("'<f8'", "(4294967296, 4294967296)"), ""), "is too large"},
      {npy_file(npy_header("'<f8'", "(-1,)"), ""), "'-1' is not an extent"},
      {npy_file(npy_header("'<f8'", "(99999999999999999999,)"), ""), "is not an extent"},
      {npy_file(npy_header("'<f8'", "3"), ""), "the shape is not a tuple"},
      {npy_file(npy_header("'<f8'", "(1,)", "7"), ""), "fortran_order is not a bool"},
      {npy_file(npy_header("'<U3'", "(1,)"), ""), "elements of type '<U3' cannot be read"},
      {npy_file(npy_header("'|O'", "(1,)"), ""), "elements of type '|O' cannot be read"},
      {npy_file(npy_header("[('a', '<f4')]", "(1,)"), ""), "elements of type 'a record' cannot be read"},
      {npy_file("{'descr': '", ""), "elements of type '' cannot be read"},
      {npy_file("{}", ""), "it has no 'descr'"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT(error_from([&] { read_npy(bad.first, {}); }), HasSubstr(bad.second));
  }
}

TEST(Npy, RefusesAFileCutOffAnywhere) {
  const std::string file = encode(read_value("iota:2x2", {}, 0), ".npy");
  for (std::size_t length = 0; length < file.size(); ++length) {
    EXPECT_THAT(error_from([&] { read_npy(file.substr(0, length), {}); }), HasSubstr(".npy")) << length;
  }
}

TEST(Npy, WritesAnAlignedHeader) {
  const std::string file = encode(read_value("[1,2]", {Storage::U8}, 0), ".npy");
  const std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }";
  EXPECT_EQ(file, npy_file(fmt::format("{:117}\n", header), "\1\2"));
}

TEST(Npy, ReadsBackEachType) {
  for (const std::string_view letter : {"c", "C", "s", "S", "i", "I", "q", "Q", "f16", "f", "d"}) {
    const Argument array = read_value("random:3x2", {storage_from_letter(letter)}, 0);
    EXPECT_EQ(describe(read_npy(encode(array, ".npy"), {})), describe(array));
  }
}

TEST(Npy, WritesAnUntypedArrayOnlyIfNothingIsLost) {
  const auto saved = [](std::string_view text) {
    return read_npy(encode(read_value(text, {}, 0), ".npy"), {});
  };
  EXPECT_EQ(describe(saved("[1,18446744073709551615]")), "Q [1,18446744073709551615]");
  EXPECT_THAT(error_from([&] { saved("[-1,18446744073709551615]"); }), HasSubstr("no .npy type holds both"));
  EXPECT_THAT(error_from([&] { saved("[[1,null]]"); }), HasSubstr("element [0][1] is undef"));
}

}  // namespace
}  // namespace percuda::cli
