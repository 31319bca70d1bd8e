# Calls, blocks and loops that are put off must be all there when perl is needed in the middle of them.
## no critic (ProhibitAmbiguousNames, ProhibitComplexMappings, ProhibitPackageVars, RequireArgUnpacking, RequireLexicalLoopIterators)

use v5.36;
use List::Util qw(sum first reduce);

my @log;
our ($global, @kept);

sub frames {
    my @names;
    for (my $level = 1 ; my @frame = caller $level ; $level++) { push @names, "$frame[3]:$frame[2]:" . ($frame[5] // 'void') }
    return "@names";
}

sub inner {
    my $first = shift;
    my ($second, $third) = @_;
    push @log, frames() . " @_ $first" if $first % 401 == 0;
    return wantarray ? ($second, $third) : $second + $third if $first % 613 == 0;
    return $first + $second;
}

sub middle ($n, $scale = 2) {
    my $total = 0;
  ROW: for my $i (1 .. 3) {
        for (@{ [ 1, 2 ] }, 3) { $total += $_ }
        for my $j (0 .. $i) {
            next ROW if $j == 2 && $n % 2;
            last ROW if $n % 97 == 0;
            push @kept, \$j if $n % 499 == 0;
            return -$total if $n % 89 == 0 && $j;
            $total += $scale * inner($n, $i, $j);
        }
    }
    return $total;
}

my $sum = 0;
$sum += middle($_) + middle($_, 0.5) for 1 .. 3000;
say $sum;
say for @log[ 0, 1, 17, -1 ], scalar @log, join q{ }, map { $$_ } @kept[ 0 .. 11 ];

# The variable of a loop is restored, whichever way the loop ends.
sub seek_in ($list, $wanted) {
    for $global (@$list) {
        die "found $global\n" if $global == $wanted && $wanted % 300 == 0;
        return $global        if $global == $wanted;
    }
    return;
}
local $global = 'outside';
local $_      = 'topic';
my @list  = map { $_ * 3 } 1 .. 5;
my $found = 0;
for my $round (1 .. 2000) {
    $list[2] = $round;
    $found += eval { seek_in(\@list, $round) } // 0.25;
    for (1 .. 2) { $found += $_ }
}
say "$found $global $_";

# Arguments are aliases, and results are copies.
sub double_it { $_[0] *= 2; return $_[0] }
sub constant  { return !!1 }
my ($value, $changed) = (1, 0);
for my $round (1 .. 2000) {
    $value = $round;
    $changed += ++$_ for double_it($value), constant();
    $changed += $value + double_it($round + 1);
    $changed -= 1 if !eval { double_it(4); 1 };
}
say $changed;

# A summed map that perl has to take over half way.
sub weight ($item) { return $item % 701 == 0 ? "$item" . q{} : $item % 5 ? $item : $item / 4 }
my @sparse = (1 .. 6);
my $terms  = 0;
for my $round (1 .. 2000) {
    delete $sparse[3] if $round == 1500;
    $terms += sum map { weight($_) } $round .. $round + 4;
    $terms += sum map { $round % 250 ? ($_ // 9) : (1, 2) } @sparse;
    $terms += sum(map { $_ } 1 .. $round % 2) // 0.5;
}
for my $round (1 .. 2000) {
    $terms += sum map { sum(map { weight($_) + $_ } $round .. $round + 1) * $_ } $round + 7 .. $round + 9;
}
say "$terms $_";

say join q{ }, sort { weight($a) <=> weight($b) || $a <=> $b } grep { $_ % 50 == 0 } map { $_ * 37 % 1009 } 1 .. 3000;
say first { $_ * $_ > 4e6 } 1 .. 3000;
say reduce { $a * 0.5 + $b } 1 .. 3000;

sub fibonacci ($n) { return $n < 2 ? $n : fibonacci($n - 1) + fibonacci($n - 2) }
say fibonacci(18);

# Closures have their own variables, and a sub may be replaced at any time.
my @counters = map {
    my $count = $_;
    sub { $count++ }
} 1 .. 20;
sub step { return 1 }
my $steps = 0;
for my $round (1 .. 3000) {
    no warnings 'redefine';
    *step = sub { 10 } if $round == 2000;
    $steps += step() + $counters[ $round % 20 ]->();
}
say $steps;

# An operand that waits is the variable's own scalar, and not what a later loop binds to its name.
my ($bound, $text, $waited) = (100, q{}, 0);
$waited += $bound + do { for $bound (1 .. 2) { $text = "a$bound" } 1 } for 1 .. 2000;
say $waited;

sub relay :lvalue { return step() }
say scalar grep { !eval { relay() = 1; 1 } } 1 .. 2000;

sub promised :prototype($);
say scalar grep { defined &promised } 1 .. 2000;
