#!/usr/bin/env perl
# blocks.pl PERCUDAC: holds the block-level samples against the same kernels in CUDA C, and prints a Markdown table.
# It needs a GPU and nvcc. The exit status is 1 if a target is missed.

use v5.36;

use File::Temp ();
use FindBin    qw($RealBin);
use List::Util qw(any max);

use lib "$RealBin/lib";
use Bench qw(bench_report exit_status flatten json_from milliseconds output_of print_table verdict);

my $FACTOR = 1.1;

# A call with a timeout, like any call from Perl, looks for a signal to stop.
my @MANNERS = (['--fast'], [qw(--fast --timeout 1000)], []);

# `small` is a size at which every sum is exact in a float.
my @CONTESTS = (
    { kernel => 'tiled_product', size => 4096,        small => 19 },
    { kernel => 'tiled_product', size => 3001,        small => 19 },
    { kernel => 'shuffle_sum',   size => 67_108_864,  small => 1000 },
    { kernel => 'shuffle_sum',   size => 10_000_019,  small => 1000 },
);

@ARGV == 1 or die "usage: blocks.pl PERCUDAC\n";
my ($percudac) = @ARGV;
my $folder     = File::Temp->newdir;
my $peer       = "$folder/blocks";
output_of('nvcc', qw(-std=c++17 -O3 -arch=native), "$RealBin/blocks.cu", '-o', $peer);

sub arguments_for ($kernel, $filling, $n) {
    return ("values:f=$filling:$n", 'total:f=zeros:1') if $kernel eq 'shuffle_sum';
    return ("p:f=$filling:${n}x$n", "q:f=$filling:${n}x$n", "product:f=zeros:${n}x$n");
}

sub row_for ($kernel, $size, $small) {
    my $path   = "$RealBin/../../samples/$kernel.pl";
    my @single = qw(--precision single);
    my @ours   = flatten(
        values json_from($percudac, 'run', $path, qw(--engine gpu --fast), @single,
            arguments_for($kernel, 'iota', $small))->%*);
    my @theirs = json_from($peer, 'print', $kernel, $small)->@*;
    die "the two versions of $kernel differ\n" if @ours != @theirs || any { $ours[$_] != $theirs[$_] } keys @ours;

    my @arguments = (@single, arguments_for($kernel, 'random', $size));
    my ($by_hand) = json_from($peer, 'time', $kernel, $size)->@*;
    my ($fast, $stoppable, $checked) =
      map { bench_report($percudac, $path, 'gpu', @$_, @arguments)->{gpu}{run_seconds} } @MANNERS;
    return [
        "`$kernel`", $size,
        milliseconds($by_hand),
        (map { sprintf '%.2f', $_ / $by_hand } $fast, $stoppable, $checked),
        verdict("at most $FACTOR with `fast`", max($fast, $stoppable) <= $FACTOR * $by_hand),
    ];
}

print_table(
    'Block-level kernels',
    [ 'kernel', 'size', 'CUDA C', '`fast`', '`fast`, stoppable', 'not `fast`', 'target' ],
    map { row_for($_->@{qw(kernel size small)}) } @CONTESTS
);
exit exit_status();
