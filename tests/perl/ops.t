# Reading perl's ops: the shapes that its optimiser leaves, the names around a sub, and what is refused.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(error_of);

use PerCUDA;

use List::Util qw(first max reduce);

## no critic (ProhibitPackageVars ProhibitStringyEval RequireInterpolationOfMetachars)
use constant { SIZES => [ 2, 4 ], MINUS_HALF => -0.5, TWICE => sub ($n) { 2 * $n } };
use constant CORNER => (4, 6, 9);
our ($global, @global, %global);

sub how_many :prototype($) ($n) { return $n }
sub length_of :prototype(\@) ($array) { return scalar @$array }
sub by_size { return $a <=> $b }
sub lc_of ($n) { return $n + 1 }

sub made_from ($head, $body) {
    my $prologue = q{use feature 'try'; no warnings qw(experimental void);};
    return eval qq{$prologue\n#line 1 "body"\nreturn sub $head { $body }} // BAIL_OUT("$body: $@");
}

sub outcome_of ($code) {
    local ($global, @global) = (3, 7, 8, 9);
    local %global = (k => 1);
    my @data = ([ 3, 1, 2 ], { a => 1, b => [ 5, 6 ] });
    return [ [ $code->(5, @data, 'a,b,') ], \@data, $global, \@global, \%global ];
}

# Each line is the body of a sub that takes a number, an array, a hash and a string.
for my $body (split /\n/x, <<'PERL') {
my $u = undef; my $e = []; my $f = {}; my @a; $a[0] = $n; $a[-1]++; $u = $n + 1; undef $n; ($u, $e, $f, $n, @a)
my $p; my $q; my @r; my %s; my ($t, undef, $w) = @$v; ($p, $q, $t, $w, scalar @r)
my $i = 1; ($h->{b}[$i], $h->{b}[$i - 1], $v->[$i], $$v[-1], ${$v}[0], $global[$i], $global{k}, $v->[$global - 1])
(exists $h->{a}, exists $h->{b}[3], exists $v->[$n - 4], delete $h->{a}, delete $global{k})
([ [1, 2] ]->[0][1], SIZES->[1], @{ +SIZES }, $#{ $h->{b} }, $v->$#*, $v->@[0, 1], @$h{qw(a a)})
(CORNER, scalar(CORNER), (CORNER)[1], 2 .. 4, 'a' .. 'c', 3 .. 2, -$n, -7 % 3, !!1, !1, TWICE->($n))
use integer; my $half = MINUS_HALF; ($half, $n / 2, -$n % 3, do { no integer; $n / 2 })
my @a = @$v; @a = sort { $a <=> $b } @a; my @b = @a; @b = reverse @b; @global = reverse @global; (@a, @b)
((reverse sort { $a <=> $b } @$v), (sort { $b <=> $a } @$v), (sort { $b cmp $a } @$v), sort @$v)
my $by = sub { $b <=> $a }; ((sort by_size @$v), (sort $by @$v), sort { $a % 2 <=> $b % 2 or $a <=> $b } @$v)
my @r; push @r, $_ for reverse 1 .. $n; for my $e (reverse @$v) { push @r, $e } for (reverse 1, 2) { push @r, $_ } @r
my $t = 0; for (my ($i, $j) = (0, 9); $i < $j; $i++, $j--) { next if $i == 1; $t += $j } for (;;) { last } $t
my $t = 0; ROW: until ($n <= 0) { for (@$v) { next ROW if $_ == 1; $t++ } } continue { $n-- } $t
my $t = 0; do { $t++ } while $t < 0; $t++ while $t < 4; $t += 2 until $t > 8; { last if $t; $t = 0 } $t
my $t = 0; while ((my $left = $n--) > 0) { $t += $left } while (1) { last if ++$t > 20 } $t
if ($n < 0) { 1 } elsif ($n == 5) { } else { 3 }
unless ($n) { 1 } else { if (1) { $n++ } if (0) { $n-- } $n }
if (!$n) { $n++ } if ($n) { } else { $n = 0 } (($n ? () : 1), ($n ? 2 : ()), ($n ? 3 : 4))
(1 < $n <= 5 < 7, $n == 5 != 1, ($n xor 1), $n <=> 2, $n & 4, ~$n & 7, $n << 2, $n ** 2)
my $u; $u //= 3; $u ||= 4; $u &&= $u + 1; $u **= 2; my @a = (1, 2); @a = (@a) x 2; ($u, @a, (0) x $n)
(how_many(@$v), length_of(@$v), scalar(@$v), scalar(keys %$h), do { my %c = %$h; scalar keys %c }, (keys %global ? 1 : 0), scalar(() = @$v))
((map { $_, 1 } @$v), (map $_ * 2, @$v), (grep { $_ > 1 } @$v), scalar(grep $_ & 1, @$v))
((first { $_ < 3 } @$v), (reduce { $a * $b } @$v), max(@$v), &max(1, 2))
my @f = split /,/, $s; my ($p, $q, $r) = split /,/, $s; @global = split //, $s; (@f, $p, $q, $r, split ' ', $s)
map { my ($p, $q) = split ' '; my ($t, $u) = split //; ($p, $q, $t, $u, [ split ' ', $_, 2 ], [ split //, $_, -1 ]) } '', ' ', 'a', 'a ', ' a  b c '
(index($s, 'b') != -1, index($s, 'z') == -1, index($s, 'b') < 0, $s =~ tr/a-z//, $s =~ tr/,//c, "$s", substr $s, 2, 1)
my $k = 2; my sub scaled ($e) { $e * $k } my $f = sub { scaled($_[0]) + $n }; ($f->(1), &$f(2), (\&lc_of)->(1))
my $f = sub ($p, $, $q = $p + 1, $=, @r) { ($p, $q, @r) }; ($f->(1, 2), $f->(1, 2, 3, 4, 5))
state $calls = 10; state @seen; push @seen, $calls++; ($calls, @seen)
local $global = 4; local $h->{a} = 2; local $global[0] = 1; my @r = ($global, $h->{a}, $global[0]); @r
my $global = 1; my @global = (2); ($global, $main::global, @global, @main::global)
my $t = eval { die "no\n" if $n; 1 } // $@; try { die "again\n" } catch ($error) { return ($t, $error) }
my $r = \$n; $$r++; my $w = \@global; $w->[0]++; ($n, builtin::ceil($n / 4), wantarray)
PERL
    my $signature = '($n, $v, $h, $s)';
    my $wanted    = outcome_of(made_from($signature, $body));
    my $got       = eval { outcome_of(made_from(":Kernel $signature", $body)) } // $@;
    is_deeply $got, $wanted, $body;
}

is made_from(q{:lvalue :Kernel(fast => 0)}, q{$_[0]})->(1), 1, 'another attribute beside the options';

for my $case (
    [ '$_[0] =~ /a/gc'             => 'a regular expression' ],
    [ 'time'                       => '`time`' ],
    [ '-e $_[0]'                   => 'a file test' ],
    [ 'my $line = <STDIN>'         => 'file I/O with <...>' ],
    [ 'print STDIN 1'              => 'I/O on a file handle' ],
    [ '$0'                         => 'the special variable $0' ],
    [ 'goto &by_size'              => '`goto`' ],
    [ 'for my ($k, $e) (@_) { 1 }' => 'a loop with several variables' ],
    [ 'first { return 1 } @_'      => 'a block with `return`' ],
    [ '\(@_)'                      => 'references to the items of a list' ],
  )
{
    my ($code, $words) = @$case;
    my $kernel = made_from(':Kernel', "my \$one = 1;\n\n$code");
    like error_of { $kernel->(1) }, qr/\A body:3:\d+:[ ]error:[ ]not[ ]supported:[ ] [^\n]* \Q$words\E/x, "$code is refused";
}

{
    no warnings 'closure';
    sub around :Kernel ($own) { sub named_inside { return $own } return named_inside() }    ## no critic (ProhibitNestedSubs)
}
like error_of { around(1) }, qr/a[ ]named[ ]sub[ ]that[ ]uses[ ]\$own/x, "a named sub that shares a kernel's variable";

my $divide = made_from(':Kernel ($v)', "my \$sum = 0;\nfor my \$i (keys \@\$v) {\n  \$sum += (1 + 2) / \$\$v[\$i];\n}\n\$sum");
is error_of { $divide->([0]) } =~ s/called[ ]at .*//rsx, <<'TEXT', 'an error shows the statement as perl compiled it';
body:3:17: error: Illegal division by zero
    3 |         $sum += 3 / $v->[$i]
      |                 ^~~~~~~~~~~~
TEXT

done_testing;
