#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "src/syntax/parse.hpp"
#include "src/syntax/print.hpp"

namespace percuda::test {

// The statements' trees on one line. They are parsed as a sub's body, where nothing is stepped over.
inline std::string tree_of(std::string_view statements) {
  const Source source("test.pl", "sub {" + std::string(statements) + "\n}");
  std::string printed;
  try {
    printed = to_string(parse_leading_sub(source)->body);
  } catch (const Error& error) {
    return error.what();
  }
  std::string line;
  for (const char letter : printed) {
    if (letter != ' ' || !line.ends_with(' ')) line += letter == '\n' ? ' ' : letter;
  }
  return line == "{}" ? "" : line.substr(2, line.size() - 4);
}

struct Parsed {
  std::string_view text;
  std::string_view tree;
};

inline void expect_trees(std::initializer_list<Parsed> rows) {
  for (const auto& [text, tree] : rows) EXPECT_EQ(tree_of(text), tree) << text;
}

inline void expect_tree_of_each(std::string_view tree, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) EXPECT_EQ(tree_of(text), tree) << text;
}

inline std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int done = 0; done < count; ++done) all += text;
  return all;
}

}  // namespace percuda::test
