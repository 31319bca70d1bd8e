package Endless;

# Kernels that would run for years, each in another way. Given a size of 1, each ends at once and gives 1.

use v5.36;
use PerCUDA;

sub one_cell :Kernel(size => [1]) ($out, $size) {
    my $n = 0;
    $n = ($n + 2) % 1000 while $size > 1 && $n != 1;
    $out->[0] = $n + 1;
}

sub many_cells :Kernel(size => ['side', 'side']) ($out, $side) {
    my $n = 2 * $x % 1000;
    $n = ($n + 2) % 1000 while $side > 1 && $n != 1;
    $out->[0] = 1 if $x * $y == $side - 1 && $x == 0;
}

sub vast_grid :Kernel(size => ['side', 'side']) ($out, $side) {
    $out->[0] = 1 if $x * $x + $y * $y == 3 * ($side - 1) % 4;
}

sub vast_sum :Kernel(size => ['side', 'side']) ($out, $side) {
    $out->[0] += 1 / ($x + $y + 1);
}

sub parallel_loop :Kernel ($out, $size) {
    my $sum = 0;
    $sum += 1 / $_ for 1 .. $size * $size;
    $out->[0] = $sum;
}

sub time_loop :Kernel ($out, $size) {
    for my $step (1 .. $size * $size) { $_ = $_ / 2 + 1 for @$out }
}

sub long_lists :Kernel ($out, $size) {
    my @v = map { sin } 1 .. ($size > 1 ? 100_000 : 1);
    for my $round (2 .. $size) { my @sorted = sort { $a <=> $b } @v }
    $out->[0] = @v;
}

sub recursion :Kernel ($out, $size) {
    $out->[0] = ways($size > 1 ? 90 : 1);
}

sub ways ($n) { return $n < 2 ? 1 : ways($n - 1) + ways($n - 2) }

sub names () { return qw(one_cell many_cells vast_grid vast_sum parallel_loop time_loop long_lists recursion) }

sub call ($name, $size) {
    my $out = PerCUDA::zeros([ $size > 1 ? 50_000 : 1 ], type => 'd');
    __PACKAGE__->can($name)->($out, $size);
    return $out->to_perl->[0];
}

sub briefly ($name) { return call($name, 1) }
sub for_ever ($name) { return call($name, 90_000_001) }

1;
