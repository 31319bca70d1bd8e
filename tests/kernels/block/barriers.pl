# Barriers in a helper, in loops and under a test that a whole block takes alike. Each thread's variables and
# local arrays outlast them, and what it prints comes in the order of threads.
# args: in:i=iota:150 out:q=zeros:150
# reference: interp
use v5.36;
use PerCUDA ':block';

use constant THREADS => 64;

sub running_sum ($sums, $own) {
    my $me = thread_index(0);
    $sums->[$me] = $own;
    for (my $gap = 1; $gap < THREADS; $gap *= 2) {
        sync_threads();
        my $before = $me >= $gap ? $sums->[ $me - $gap ] : 0;
        sync_threads();
        $sums->[$me] += $before;
    }
    return $sums->[$me];
}

sub barriers :Kernel(size => 'in', block => [64]) ($in, $out) {
    my @sums :Shared(THREADS);
    my @marks :Shared(2, 3, type => 'C');
    my @kept  = ($x, -$x);
    my $first = $x - thread_index(0);
    say "$x starts" if $x % 50 == 0;

    my $sum = running_sum(\@sums, $x);
    die "the sum is wrong\n" if $sum != ($first + $x) * ($x - $first + 1) / 2;
    if (block_index(0) % 2 == 0) {
        $marks[1][2] = 0 if thread_index(0) == 9;
        sync_threads();
        $marks[1][2]++;
        sync_threads();
        die "the count is wrong\n" if $marks[1][2] != THREADS;
    }
    else {
        for my $round (1 .. 9) {
            last if $round > block_index(0) + 1;
            sync_threads();
        }
    }
    die "the local array is wrong\n" if $kept[ $x % 2 ] != ($x % 2 ? -$x : $x);
    say "$x ends"                    if $x % 50 == 0;
    $out->[$x] = $sum + $in->[$x]    if $x < @$in;
}
