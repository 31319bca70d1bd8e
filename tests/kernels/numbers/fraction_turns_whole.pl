# args: n=10 share=0.25 v=[0.5,1.5]
# args: n=1000000000 share=0.25 v=[0.5,1.5]
# args: n=10 share=0.25 v=[1700000001.5,1700000002.5]
use v5.36;
use PerCUDA;

sub fraction_turns_whole :Kernel ($n, $share, $v) {
    my $squares = 0;
    $squares += $_ * $_ for @$v;
    say 0.5 * $n * ($n + 1) + 1;
    say $share * $n * $n + 1;
    say sqrt($n * $n) * $n + 1;
    say $squares;
    return;
}
