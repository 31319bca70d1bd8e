# Solves the sudokus after __DATA__ by backtracking, and counts primes for good measure.
use strict; use warnings;
my (@grid, $steps);
sub allowed {
    my ($cell, $digit) = @_;
    my ($row, $column) = (int($cell / 9), $cell % 9);
    for my $k (0 .. 8) { return 0 if $grid[ 9 * $row + $k ] == $digit || $grid[ 9 * $k + $column ] == $digit }
    my $corner = 27 * int($row / 3) + 3 * int($column / 3);
    for my $offset (0, 1, 2, 9, 10, 11, 18, 19, 20) { return 0 if $grid[ $corner + $offset ] == $digit }
    return 1;
}
sub solve {
    my $cell = shift;
    $cell++ while $cell < 81 && $grid[$cell];
    return 1 if $cell == 81;
    $steps++;
    for my $digit (1 .. 9) {
        next unless allowed($cell, $digit);
        $grid[$cell] = $digit;
        return 1 if solve($cell + 1);
    }
    $grid[$cell] = 0;
    return 0;
}
while (<DATA>) {
    next unless /^[\d.]{81}$/;
    @grid = map { $_ eq '.' ? 0 : $_ + 0 } /([\d.])/g;
    $steps = 0;
    print solve(0) ? join('', @grid) : 'none', " in $steps steps\n";
}
my @composite;
my $count = 0;
for (my $n = 2; $n < 2_000_000; $n++) {
    next if $composite[$n];
    $count++;
    for (my $m = $n * $n; $m < 2_000_000; $m += $n) { $composite[$m] = 1 }
}
print "$count primes\n";
__DATA__
8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..
1....7.9..3..2...8..96..5....53..9...1..8...26....4...3......1..4......7..7...3..
..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..
