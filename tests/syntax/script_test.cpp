// What real scripts hold around their kernels.

#include "tests/syntax/trees.hpp"

namespace percuda::test {
namespace {

std::string tree_of_file(const std::string& text) { return to_string(parse_file(Source("test.pl", text))); }

void expect_unsupported(const std::string& construct, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) {
    EXPECT_EQ(tree_of(std::string(text) + "\n;1"), "(unsupported \"" + construct + "\") 1") << text;
  }
}

TEST(Unsupported, EachConstructIsNamed) {
  expect_unsupported("a regular expression", {"/a\\/'/x", "m{({})}", "qr#\"#", "$v =~ /}/", "$v !~ $w"});
  expect_unsupported("a substitution with a regular expression",
                     {"s/a/'/g", "s{a} # c\n {b}", "$v =~ s#a#b#"});

  expect_unsupported("a hash key made of a list", {"$h{1, 2}", "$h->{$i, $j}"});
  expect_unsupported("an index/value slice", {"%h{1}", "%v[1]", "$r->%{1}"});
  expect_unsupported("a call of a method that is in a variable", {"$o->$m", "A::B->new(1)->$m"});
  expect_unsupported("asking about a sub with `&`", {"\\&$f", "defined &f", "exists(&f)"});

  expect_unsupported("a here-document", {"<<A;\n}\nA", "<<~'B';\n  '\n  B"});
  expect_unsupported("file I/O with <...>", {"<FH>", "<$fh>", "<>", "<<>>", "<*.c>"});
  expect_unsupported("I/O on a file handle",
                     {"say {$fh} 1", "printf($fh '')", "print LOG $v", "print LOG <IN>", "print LOG &f(1)",
                      "print LOG <<END;\n}\nEND"});
  expect_unsupported("a file test", {"-e $path", "-d"});
  expect_unsupported("a glob", {"*STDOUT", "*{'name'}"});
  expect_unsupported("`eval` of a string", {"eval $code", "eval '1'"});
  expect_unsupported("`try` in any form but `try {...} catch ($error) {...}`",
                     {"try { 1 } catch { 2 }", "try { 1 } catch ($e) { 2 } finally { 3 }"});
  expect_unsupported("`goto`", {"goto DONE", "goto &f"});

  expect_unsupported("a format", {"format STDOUT =\n@<< {'\n$v\n."});
  expect_unsupported("a version string", {"1.2.3", "v5.36"});
  expect_unsupported("a bit operator on strings", {"$a &.= $b"});
  expect_unsupported("an escape that changes case or names a character", {R"("\U$v")", R"("\x{263A}")"});
  expect_unsupported("`given` and `when`", {"given ($v) { when (1) {} default {} }"});
}

TEST(Unsupported, HereDocumentsMayShareALine) {
  EXPECT_EQ(tree_of("f(<<A, <<\"B\", # comment\nB\nA\n)\nB\n 3); 4"),
            R"((call f (unsupported "a here-document") (unsupported "a here-document") 3) 4)");
}

TEST(Scripts, LayoutDoesNotMatter) {
  const std::string expected = "{\n  (+ 1 2)\n}";
  for (const char* text : {
           "\xEF\xBB\xBF 1 + 2",
           "#!/usr/bin/perl\r\n1 +\r\n2;\r\n",
           "=head1 NAME\n\n{ '\n\n=cut\n1 +\n\n=pod\n\n=cut more\n2;\n=pod\n\nnever cut",
           "\xEF\xBB\xBF=pod\r\n\r\n=cut\r\n1 + 2",
           "1 + 2;\n__END__\n} '",
           "1 + 2\n__DATA__\n} '",
       }) {
    EXPECT_EQ(tree_of_file(text), expected) << text;
  }
  EXPECT_EQ(tree_of_file(""), "{}");
}

TEST(Scripts, AnUnknownStatementIsSteppedOver) {
  EXPECT_EQ(tree_of_file("my Dog $spot = f('}', $n / 2, /\\)/, <<A);\n(\nA\n1;"),
            "{\n  (unparsed \"syntax error: expected a variable to declare, found `Dog`\")\n  1\n}");
}

TEST(Scripts, AnUnknownBodyIsSteppedOverAndKeepsItsReason) {
  const Source source("test.pl", "sub odd ($v) {\n  $v :: $h{y};\n}\nsub fine :Kernel {}");
  const ast::Block file = parse_file(source);
  ASSERT_EQ(file.statements.size(), 2U);
  const ast::Sub& odd = *file.statements[0].as<ast::SubDefinition>()->sub;
  EXPECT_EQ(to_string(odd), "(sub odd (signature $v) (unparsed \"syntax error: expected `;`, found `:`\"))");
  EXPECT_EQ(odd.unparsed.value_or(Diagnostic{}).location.value_or(Location{}).line, 2);
  EXPECT_EQ(to_string(*file.statements[1].as<ast::SubDefinition>()->sub), "(sub fine (:Kernel) {})");
}

// Each of these would take 2**60 steps if any rule read its contents twice.
TEST(Scripts, NestingNeverMakesTheParserGoBack) {
  constexpr int depth = 60;
  const std::initializer_list<std::pair<std::string_view, std::string_view>> brackets = {
      {"(", ")"},        {"[", "]"},        {"{", "}"},         {"f(", ")"},
      {"${", "}[0]"},    {"map {", "} 1"},  {"print {", "} 1"}, {"for (do {", "}) {}"},
      {"+{ a => ", "}"}, {"qq{@{[", "]}}"}, {"sub {", "}"},     {"$h{", "}"},
      {"f {", "}"},      {"try {", "}"},    {"1 ? ", " : 1"}};
  for (const auto& [open, close] : brackets) {
    const std::string tree = tree_of(repeated(open, depth) + "1" + repeated(close, depth));
    EXPECT_FALSE(tree.starts_with("syntax error")) << open << ": " << tree;
  }
}

}  // namespace
}  // namespace percuda::test
