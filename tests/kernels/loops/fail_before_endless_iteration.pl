# Perl dies before it comes to an iteration that would not end.
# args: v:i=iota:3000
# error: 70 is bad
use v5.36;
use PerCUDA;

sub steps :Kernel ($v) {
    my $total = 0;
    for my $n (@$v) {    # <- parallel
        die "$n is bad\n" if $n == 70;    # <- error
        my $i = 0;
        $i = ($i + 2) % 1000 while $i != ($n < 70 ? 4 : 5);
        $total += $i;
    }
    return $total;
}
