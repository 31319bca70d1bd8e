#include "tests/syntax/trees.hpp"

namespace percuda::test {
namespace {

TEST(Statements, BranchesAndLoops) {
  expect_trees({
      {"if (1) { 2 } elsif (3) { 4 } else { 5 }", "(if 1 { 2 } (else { (if 3 { 4 } (else { 5 })) }))"},
      {"unless (1) {} else { 2; }", "(unless 1 {} (else { 2 }))"},
      {"while (1) { 2 } continue { 3 }", "(while 1 { 2 } (continue { 3 }))"},
      {"until (1) {} while () {}", "(until 1 {}) (while {})"},
      {"for (my $i = 0; 1; $i++, 2) {}", "(while (first (= (my $i) 0)) 1 (step (list (post++ $i) 2)) {})"},
      {"foreach (;;) { last }", "(while { (last) })"},
      {"for my $v (1, 2) {}", "(foreach (my $v) (list 1 2) {})"},
      {"for $v (@v) {} continue {}", "(foreach $v @v {} (continue {}))"},
      {"for (1 .. 2) {} for () {}", "(foreach (.. 1 2) {}) (foreach (list) {})"},
      {"{ 1;; } ; { my $v }", "{ 1 } { (my $v) }"},
  });
}

TEST(Statements, ModifiersAndLabels) {
  expect_trees({
      {"die 'no' if 1 or 2", R"((if-modifier (|| 1 2) { (call die "no") }))"},
      {"return unless 1", "(unless-modifier 1 { (return) })"},
      {"do { 1 } until 2", "(until-modifier 2 { (do { 1 }) })"},
      {"1 for 2, 3", "(foreach-modifier (list 2 3) { 1 })"},
      {"next if 1; redo ROW while 2", "(if-modifier 1 { (next) }) (while-modifier 2 { (redo ROW) })"},
      {"ROW: for (1) { 2 or last ROW }", "ROW: (foreach 1 { (|| 2 (last ROW)) })"},
      {"inner : { 1 } DONE:", "inner: { 1 }"},
  });
}

TEST(Statements, PragmasAndPackages) {
  expect_trees({
      {"use 5.010; use integer; no integer", "(use 5.010) (use integer) (no integer)"},
      {"use POSIX ()", "(use POSIX (list))"},
      {"use List::Util 1.33 'any'", R"((use List::Util 1.33 "any"))"},
      {"use constant PRIMES => (2, 3)", R"((use constant (list "PRIMES" (list 2 3))))"},
      {"package A::B; package C 1.0 { 1 }", "(package A::B) (package C { 1 })"},
  });
}

TEST(Subs, PrototypesAttributesAndSignatures) {
  expect_trees({
      {"sub f ($ \\@;$) {}", R"((sub f (prototype "$\\@;$") {}))"},
      {"sub f ($$) :Kernel {}", R"((sub f (prototype "$$") (:Kernel) {}))"},
      {"sub f : lvalue Kernel(fast => 1,) : Other(a (b) ;) {}",
       R"((sub f (:lvalue) (:Kernel "fast" 1) (:Other) {}))"},
      {"sub f :Kernel ($v) {}", "(sub f (:Kernel) (signature $v) {})"},
      {"sub f :Kernel($v) {}", "(sub f (:Kernel $v) {})"},
      {"sub f :Kernel(\n size => [1,  # one\n 'n']\n) {}",
       R"((sub f (:Kernel "size" (new-array 1 "n")) {}))"},
      {"my sub f ($p, $, $q = $p + 1, $=, @,) {}",
       "(sub f (signature $p $ (= $q (+ $p 1)) (= $ (call undef)) @) {})"},
      {"use 5.036; sub f ($, $) {}", "(use 5.036) (sub f (signature $ $) {})"},
  });
}

TEST(Subs, ALeadingSubIgnoresWhatFollowsIt) {
  const Source source("test.pl", "sub twice ($v) {\n  2 * $v;\n} ) ' }");
  const ast::SubPtr sub = parse_leading_sub(source);
  EXPECT_EQ(to_string(*sub), "(sub twice (signature $v) {\n  (* 2 $v)\n})");
  EXPECT_EQ(sub->span.text(), "sub twice ($v) {\n  2 * $v;\n}");
  EXPECT_EQ(sub->name_span.text(), "twice");
}

}  // namespace
}  // namespace percuda::test
