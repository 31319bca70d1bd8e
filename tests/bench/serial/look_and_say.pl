# args: rounds=10
# The look-and-say sequence: reading one string by the character, and appending to another.
use v5.36;
use PerCUDA;

sub look_and_say :Kernel ($rounds) {
    my $term = '1';
    for (1 .. $rounds) {
        my ($next, $at) = (q{}, 0);
        while ($at < length $term) {
            my ($digit, $run) = (substr($term, $at, 1), 1);
            $run++ while substr($term, $at + $run, 1) eq $digit;
            $next .= $run . $digit;
            $at += $run;
        }
        $term = $next;
    }
    return length $term;
}
