#include "tests/syntax/trees.hpp"

namespace percuda::test {
namespace {

TEST(Precedence, EachLevelBindsTighterThanTheNext) {
  expect_trees({
      {"++$a->[0]", "(++ (element (array $a) 0))"},
      {"++$a ** $b--", "(** (++ $a) (post-- $b))"},
      {"-$a ** 2", "(- (** $a 2))"},
      {"!$a * ~$b", "(* (! $a) (~ $b))"},
      {"1 + 2 * 3 - 4 % 5", "(- (+ 1 (* 2 3)) (% 4 5))"},
      {"1 . 2 x 3", "(. 1 (x 2 3))"},
      {"1 << 2 + 3", "(<< 1 (+ 2 3))"},
      {"abs 1 << 2 < 3", "(< (call abs (<< 1 2)) 3)"},
      {"1 == 2 < 3", "(== 1 (< 2 3))"},
      {"1 & 2 == 3", "(& 1 (== 2 3))"},
      {"1 | 2 & 3 ^ 4", "(^ (| 1 (& 2 3)) 4)"},
      {"1 && 2 | 3", "(&& 1 (| 2 3))"},
      {"1 || 2 && 3 // 4", "(// (|| 1 (&& 2 3)) 4)"},
      {"1 .. 2 || 3", "(.. 1 (|| 2 3))"},
      {"1 .. 2 ? 3 : 4 ... 5", "(?: (.. 1 2) 3 (.. 4 5))"},
      {"$a = 1 ? 2 : 3", "(= $a (?: 1 2 3))"},
      {"$a = 1, $b = 2", "(list (= $a 1) (= $b 2))"},
      {"die 1, 2 and 3", "(&& (call die 1 2) 3)"},
      {"not 1 || 2 and 3", "(&& (! (|| 1 2)) 3)"},
      {"1 or 2 and 3 xor 4", "(xor (|| 1 (&& 2 3)) 4)"},
      {"1 || 2 ^^ 3 && 4 ^ 5 // 6", "(// (xor (|| 1 2) (&& 3 (^ 4 5))) 6)"},
  });
}

TEST(Precedence, OperatorsAssociateAsInPerl) {
  expect_trees({
      {"1 - 2 - 3", "(- (- 1 2) 3)"},
      {"1 / 2 * 3", "(* (/ 1 2) 3)"},
      {"2 ** 3 ** 4", "(** 2 (** 3 4))"},
      {"-2 ** -3 ** 4 * 5", "(* (- (** 2 (- (** 3 4)))) 5)"},
      {"$a = $b += 1", "(= $a (+= $b 1))"},
      {"1 ? 2 : 3 ? 4 : 5", "(?: 1 2 (?: 3 4 5))"},
      {"1 ? $a = 2 : $b = 3", "(= (?: 1 (= $a 2) $b) 3)"},
      {"1 < 2 <= 3 gt 4", "(chain 1 < 2 <= 3 gt 4)"},
      {"1 == 2 != 3 < 4", "(chain 1 == 2 != (< 3 4))"},
      {"(1 < 2) < 3", "(< (list (< 1 2)) 3)"},
      {"$a && not $b || $c", "(&& $a (! (|| $b $c)))"},
      {"not ($a) || $b", "(|| (! (list $a)) $b)"},
  });
}

TEST(Operators, NeedNoBlanksAroundThem) {
  expect_trees({
      {"$a+++$b", "(+ (post++ $a) $b)"},
      {"$a---1", "(- (post-- $a) 1)"},
      {"$a<-1", "(< $a (- 1))"},
      {"$a<=>$b", "(<=> $a $b)"},
      {"$a%$b%2", "(% (% $a $b) 2)"},
      {"$a&$b&&$c", "(&& (& $a $b) $c)"},
      {"$a|&f()", "(| $a (call &f))"},
      {"$a/$b/2", "(/ (/ $a $b) 2)"},
      {"(0)x3", "(x (list 0) 3)"},
      {"1..$#a", "(.. 1 (last-index @a))"},
      {"$a?1:.5", "(?: $a 1 0.5)"},
      {"!!- -+$a", "(! (! (- (- $a))))"},
      {"$a\n=abs($b)", "(= $a (call abs $b))"},
  });
}

TEST(Operators, EachCompoundAssignmentKeepsItsOperator) {
  for (const std::string op :
       {"**", "+", "-", "*", "/", "%", "x", ".", "<<", ">>", "&", "|", "^", "&&", "||", "//"}) {
    EXPECT_EQ(tree_of("$a " + op + "= 2"), "(" + op + "= $a 2)");
  }
}

TEST(Calls, NamedUnaryOperatorsTakeOneOperandOrNone) {
  expect_trees({
      {"abs -$v", "(call abs (- $v))"},
      {"2 * sqrt $v + 1", "(* 2 (call sqrt (+ $v 1)))"},
      {"sqrt (4) * 9", "(* (call sqrt 4) 9)"},
      {"sqrt +(4) * 9", "(call sqrt (* (list 4) 9))"},
      {"int $a, $b", "(list (call int $a) $b)"},
      {"defined $v && $v", "(&& (call defined $v) $v)"},
      {"shift || 0", "(|| (call shift) 0)"},
      {"shift // 1", "(// (call shift) 1)"},
      {"shift != 1 ? undef : abs", "(?: (!= (call shift) 1) (call undef) (call abs))"},
      {"shift->[0]", "(element (array (call shift)) 0)"},
      {"CORE::abs $v < 1", "(< (call abs $v) 1)"},
  });
}

TEST(Calls, ListOperatorsTakeTheRestOfTheList) {
  expect_trees({
      {"ceil $v < 1", "(call ceil (< $v 1))"},
      {"floor -$v", "(call floor (- $v))"},
      {"POSIX::floor($v) + 1", "(+ (call POSIX::floor $v) 1)"},
      {"reverse 0 .. $n", "(call reverse (.. 0 $n))"},
      {"1, max @$v, 2,", "(list 1 (call max (array $v) 2))"},
      {"atan2((1, 2))", "(call atan2 (list 1 2))"},
      {"return (1) + 2, 3", "(return (list (+ (list 1) 2) 3))"},
      {"&abs(1, 2)", "(call &abs 1 2)"},
      {"first { $_ } @v", "(call first { $_ } @v)"},
      {"sum map { $_ } 1, 2", "(call sum (call map { $_ } 1 2))"},
      {"map({ $_ } @v)", "(call map { $_ } @v)"},
      {"map $_ * 2, @v", "(call map (* $_ 2) @v)"},
      {"sort { $a <=> $b } map { 1 } (2)", "(call sort { (<=> $a $b) } (call map { 1 } (list 2)))"},
      {"sort reverse @v", "(call sort (call reverse @v))"},
      {"print $a, $b", "(call print $a $b)"},
  });
}

TEST(Calls, DeclarationsDecideHowAWordIsRead) {
  expect_trees({
      {"pi / 2 - pi - 1", "(- (- (/ (call pi) 2) (call pi)) 1)"},
      {"use constant max => 1; max - 1", R"((use constant (list "max" 1)) (- (call max) 1))"},
      {"use constant { A => 1, 'min', 2 }; min - 1",
       R"((use constant braced (list "A" 1 "min" 2)) (- (call min) 1))"},
      {"use constant qw(sum 1); sum - 1", R"((use constant (list "sum" "1")) (- (call sum) 1))"},
      {"sub f; f - 1, 2", "(call f (- 1) 2)"},
      {"sub f(); f - 1", "(- (call f) 1)"},
      {"sub f($); f - 1 < 2", "(< (call f (- 1)) 2)"},
      {"sub f :prototype($); f 1, 2", "(list (call f 1) 2)"},
      {"sub f(&@); f { 1 } 2", "(call f { 1 } 2)"},
      {"use v5.36; sub f () {} f - 1", "(use v5.36) (sub f (signature) {}) (call f (- 1))"},
      {"{ use feature 'signatures' } sub f(); f - 1", R"({ (use feature "signatures") } (- (call f) 1))"},
  });
}

TEST(Calls, AnUnknownWordTakesArgumentsOnlyIfATermMustFollow) {
  expect_trees({
      {"HIGH - LOW", "(- (call HIGH) (call LOW))"},
      {"N / 2 < N % 3", "(< (/ (call N) 2) (% (call N) 3))"},
      {"N x 2 or N", "(|| (x (call N) 2) (call N))"},
      {"TABLE->[0]", "(element (array (call TABLE)) 0)"},
      {"(LIST)[0]", "(slice (list (call LIST)) 0)"},
      {"helper $v, 1", "(call helper $v 1)"},
      {"helper 1 + other 2", "(call helper (+ 1 (call other 2)))"},
  });
}

TEST(Calls, AWordTakenForAConstantBeforeASignIsMarked) {
  const auto is_assumed = [](const std::string& text) {
    const Source source("test.pl", text);
    const ast::ExprPtr sum = parse_file(source).statements.back().as<ast::ExprStmt>()->expr;
    return sum->as<ast::Binary>()->left->as<ast::Call>()->assumed_constant;
  };
  EXPECT_TRUE(is_assumed("STEP - 1"));
  EXPECT_FALSE(is_assumed("STEP == 1"));
  EXPECT_FALSE(is_assumed("STEP() - 1"));
  EXPECT_FALSE(is_assumed("use constant STEP => 2; STEP - 1"));
}

TEST(Dereferences, AllSpellingsGiveOneTree) {
  expect_tree_of_each("(element (array $r) 0)",
                      {"$r->[0]", "$$r[0]", "${$r}[0]", "${ $r } [0]", "$r -> [0]"});
  expect_tree_of_each("(element (array (element (array $r) 0)) 1)",
                      {"$r->[0][1]", "$r->[0]->[1]", "$$r[0][1]", "${$r->[0]}[1]", "${${$r}[0]}[1]"});
  expect_tree_of_each("(element @v 0)", {"$v[0]", "${v}[0]", "$ v [0]"});
  expect_tree_of_each("(array $r)", {"@$r", "@{$r}", "@{ $r; }", "$r->@*"});
  expect_tree_of_each("(last-index (array $r))", {"$#$r", "$#{$r}", "$r->$#*"});
  expect_tree_of_each("(last-index @v)", {"$#v", "$#{v}"});
  expect_tree_of_each("(slice (array $r) (list 1 2))", {"@$r[1, 2]", "@{$r}[1, 2]", "$r->@[1, 2]"});
  expect_tree_of_each("$main::v", {"$main::v", "$::v"});
}

TEST(Hashes, AllSpellingsGiveOneTree) {
  expect_tree_of_each(R"((hash-element %h "y"))", {"$h{y}", "$h{'y'}", "$h { y }", "${h}{y}"});
  expect_tree_of_each("(hash-element (hash $r) $k)", {"$r->{$k}", "$$r{$k}", "${$r}{$k}"});
  expect_tree_of_each("(hash-element (hash (element @v 0)) 1)", {"$v[0]{1}", "$v[0]->{1}"});
  expect_tree_of_each("(hash $r)", {"%$r", "%{$r}", "$r->%*"});
  expect_tree_of_each("(hash-slice (hash $r) (list 1 2))", {"@$r{1, 2}", "@{$r}{1, 2}", "$r->@{1, 2}"});
  expect_trees({
      {"@h{1, 2}", "(hash-slice %h (list 1 2))"},
      {R"("$h{1}$r->{2}{3}")",
       "(string (hash-element %h 1) (hash-element (hash (hash-element (hash $r) 2)) 3))"},
  });
}

TEST(Hashes, BracesAreGuessedAsPerlDoes) {
  expect_trees({
      {"{ a => 1 }", R"((new-hash "a" 1))"},
      {"{ 1, 2 }", "(new-hash 1 2)"},
      {"{ %h }", "{ %h }"},
      {"+{ %h }", "(new-hash %h)"},
      {"return {}", "(return (new-hash))"},
      {"map { $_ => 1 } @v", "(call map { (list $_ 1) } @v)"},
      {"map { 1 => $_ }, @v", "(call map (new-hash 1 $_) @v)"},
      {"map { { 1 => $_ } } @v", "(call map { (new-hash 1 $_) } @v)"},
  });
}

TEST(Calls, ThroughReferences) {
  expect_tree_of_each("(call-code $f 1 2)", {"$f->(1, 2)", "&$f(1, 2)", "&{$f}(1, 2)"});
  expect_trees({
      {"$v[0](1)(2)", "(call-code (call-code (element @v 0) 1) 2)"},
      {"&f; &$f", "(call &f sharing @_) (call-code $f sharing @_)"},
      {"&f->()", "(call-code (call &f sharing @_))"},
      {"\\&f", "(sub-reference f)"},
      {"__SUB__->(1)", "(call-code (call __SUB__) 1)"},
      {"sort by_size @v; sort by_size(@v)",
       "(call sort { (call &by_size) } @v) (call sort { (call &by_size) } (list @v))"},
      {"sort $f @v", "(call sort { (call-code $f) } @v)"},
  });
}

TEST(Calls, PrintingMayNameAStandardHandle) {
  expect_tree_of_each("(call print STDERR 1)",
                      {"print STDERR 1", "print(STDERR 1)", "print {*STDERR} 1", "print { \\*STDERR } 1"});
}

TEST(Terms, DeclarationsAndConstructors) {
  expect_trees({
      {"my $v", "(my $v)"},
      {"my ($p, undef, @rest,) = @_", "(= (my-list $p (call undef) @rest) @_)"},
      {"our %h; state $n; local $_", "(our %h) (state $n) (local $_)"},
      {"$$r; ${$r}; $r->$*", "(scalar $r) (scalar $r) (scalar $r)"},
      {"eval { 1 }; try { 2 } catch ($e) { 3 }", "(eval { 1 }) (try { 2 } $e { 3 })"},
      {"[1, [], (2, 3),]", "(new-array 1 (new-array) (list 2 3))"},
      {"\\@v, $_[0], $#_", "(list (\\ @v) (element @_ 0) (last-index @_))"},
      {"1 + do { 2; 3 }", "(+ 1 (do { 2 3 }))"},
      {"sub ($v) { $v }", "(sub (signature $v) { $v })"},
      {"(if => 1, y => 2, -e => 3)", R"((list "if" 1 "y" 2 "-e" 3))"},
  });
}

TEST(Spans, CoverTheTextOfANodeAndNoMore) {
  const Source source("test.pl", "  $m -> [1] [2]  # first\n  + abs $v  # second\n;");
  const ast::ExprPtr sum = parse_file(source).statements[0].as<ast::ExprStmt>()->expr;
  EXPECT_EQ(sum->span.text(), "$m -> [1] [2]  # first\n  + abs $v");
  EXPECT_EQ(sum->as<ast::Binary>()->right->span.text(), "abs $v");
  const ast::ExprPtr cell = sum->as<ast::Binary>()->left;
  EXPECT_EQ(cell->span.text(), "$m -> [1] [2]");
  const ast::ExprPtr row = cell->as<ast::Element>()->array;
  EXPECT_EQ(row->span.text(), "$m -> [1]");
  EXPECT_EQ(row->as<ast::ArrayDeref>()->reference->as<ast::Element>()->array->span.text(), "$m");
}

}  // namespace
}  // namespace percuda::test
