# args: word="abc"
# error: (?s)a file test.*string.*a file test
# Every place outside the subset is listed at once.
use v5.36;
use PerCUDA;

sub helper ($word) { return -d $word }    # <- error

sub several :Kernel ($word) {
    my $found = eval $word;    ## no critic (ProhibitStringyEval)
    my $safe  = $found && -e $word;
    return $safe + helper($word);
}
