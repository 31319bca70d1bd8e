#include <gmock/gmock.h>

#include "tests/syntax/trees.hpp"

namespace percuda::test {
namespace {

Diagnostic error_in(const std::string& text) {
  try {
    parse_file(Source("test.pl", text));
  } catch (const Error& error) {
    EXPECT_EQ(error.diagnostic().code, Code::Syntax);
    return error.diagnostic();
  }
  return {.message = "no error"};
}

std::string place_and_message(const std::string& text) {
  const Diagnostic error = error_in(text);
  const Location at = error.location.value_or(Location{});
  return std::to_string(at.line) + ":" + std::to_string(at.column) + ": " + error.message;
}

struct Refused {
  std::string text;
  std::string place;
  std::string message;
};

void expect_errors(const std::string& before, const std::string& after, std::initializer_list<Refused> rows) {
  for (const Refused& row : rows) {
    std::string text = before;
    text.append(row.text).append(after);
    EXPECT_EQ(place_and_message(text), row.place + ": syntax error: " + row.message) << row.text;
  }
}

TEST(SyntaxErrors, InAKernelSayWhatWasExpected) {
  expect_errors("sub k :Kernel {\n", "\n}\n",
                {
                    {"my $v = 1  # one\nmy $w = 2;", "2:10", "expected `;`, found `my`"},
                    {"$v = 1 $w;", "2:8", "expected `;`, found `$w`"},
                    {"$v = 1 + ;", "2:10", "expected an operand, found `;`"},
                    {"$v = (1 + 2;", "2:12", "expected `)`, found `;`"},
                    {"$v = $m->[1);", "2:12", "expected `]`, found `)`"},
                    {"$v = $m->[];", "2:11", "expected an expression, found `]`"},
                    {"$v = $m->;", "2:10", "expected a subscript after `->`, found `;`"},
                    {"$v = 1 ? 2;", "2:11", "expected the `:` of `?:`, found `;`"},
                    {"1 <=> 2 <=> 3;", "2:9", "expected `;`, found `<=>`"},
                    {"1 .. 2 .. 3;", "2:8", "expected `;`, found `..`"},
                    {"if $v { 1 }", "2:4", "expected a condition in parentheses, found `$v`"},
                    {"if (1) return;", "2:8", "expected a block in braces, found `return`"},
                    {"if (1) {} else if (2) {}", "2:16", "expected a block in braces, found `if`"},
                    {"1;\nelse {}", "3:1", "expected a statement, found `else`"},
                    {"for my $i 1 .. 2 {}", "2:11", "expected the loop's list in parentheses, found `1`"},
                    {"for (1; 2) {}", "2:10", "expected `;` after the loop's test, found `)`"},
                    {"my v = 1;", "2:4", "expected a variable to declare, found `v`"},
                    {"$v = 0189;", "2:8", "expected a digit of the number's base, found `89`"},
                    {"die \"no;", "2:5", "this quote is never closed"},
                    {"die \"$v[1\";", "2:8", "this `[` is never closed"},
                    {"die <<END;", "2:5", "this here-document is never closed"},
                    {"if (1) {", "1:15", "this `{` is never closed"},
                    {"sub inner { 1 + }", "2:17", "expected an operand, found `}`"},
                });
}

TEST(SyntaxErrors, AreNotSteppedOverWhereTheyCouldHideAKernel) {
  expect_errors("", "",
                {
                    {"use PerCUDA\nsub k :Kernel {}\nsub j {}", "1:12", "expected `;`, found `sub`"},
                    {"my $n = 1\nsub k :Kernel {}", "1:10", "expected `;`, found `sub`"},
                    {"sub f {\nsub k :Kernel {}", "1:7", "this `{` is never closed"},
                    {"sub f { 1 + }}\n", "1:14", "expected a statement, found `}`"},
                    {"my $k = sub : lvalue Kernel { 1 + };", "1:35", "expected an operand, found `}`"},
                    {"{ sub k :Kernel { 1 1 } }", "1:21", "expected `;`, found `1`"},
                    {"sub k ($v) :Kernel {}", "1:12", "expected a block after the signature, found `:`"},
                    {"sub k :Kernel (v) {}", "1:16", "expected a parameter, found `v`"},
                    {"sub k :Kernel : {}", "1:17", "expected an attribute's name, found `{`"},
                    {"sub k :Kernel", "1:14", "expected a block in braces, found the end of the text"},
                    {"use ;", "1:5", "expected a module's name or a version, found `;`"},
                });
}

TEST(SyntaxErrors, ShowWhereABracketWasOpened) {
  EXPECT_EQ(render(error_in("sub k :Kernel {\n  f(1,\n    2;\n}")),
            "test.pl:3:6: error: syntax error: expected `)`, found `;`\n"
            "    3 |     2;\n"
            "      |      ^\n"
            "test.pl:2:4: note: to close this `(`\n"
            "    2 |   f(1,\n"
            "      |    ^\n");
}

TEST(SyntaxErrors, ALeadingSubMustComeFirst) {
  EXPECT_THAT([] { parse_leading_sub(Source("test.pl", "my $v")); },
              testing::ThrowsMessage<Error>("syntax error: expected `sub`, found `my`"));
}

TEST(SyntaxErrors, DepthIsLimited) {
  for (const char* step : {"(",      "[",       "{",     "- ",    "abs ",     "max ",      "not ",
                           "$",      "A: ",     "$v = ", "2 ** ", "1 ? 1 : ", "1 + ",      "$v->[0] || ",
                           "local ", "return ", "do ",   "sub {", "f ",       "sub ($v = "}) {
    const Diagnostic error = error_in("sub k :Kernel {\n" + repeated(step, 20000) + "1 }");
    EXPECT_EQ(error.message, "syntax error: this is nested too deeply") << step;
    EXPECT_EQ(error.location.value_or(Location{}).line, 2) << step;
  }
  EXPECT_EQ(tree_of("if (1) {}" + repeated(" elsif (1) {}", 20000)),
            "syntax error: this is nested too deeply");
  EXPECT_EQ(tree_of("$v" + repeated("[0]", 20000)), "syntax error: this is nested too deeply");
}

TEST(SyntaxErrors, SizeIsLimitedUpToTheEndMarker) {
  const std::string data(16 << 20, 'x');
  EXPECT_EQ(place_and_message("1;\n'" + data + "';"), "2:16777214: syntax error: the source is too long");
  EXPECT_EQ(error_in("1;\n__DATA__\n" + data).message, "no error");
}

TEST(SyntaxErrors, ListsAndBlocksMayBeLong) {
  EXPECT_EQ(tree_of(repeated("1, ", 5000)), "(list" + repeated(" 1", 5000) + ")");
  EXPECT_EQ(tree_of(repeated("1;", 5000)), "1" + repeated(" 1", 4999));
}

}  // namespace
}  // namespace percuda::test
