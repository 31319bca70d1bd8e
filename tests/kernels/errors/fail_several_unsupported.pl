# args: word="abc"
# error: (?s)the method `size`.*regular expression.*file test
# Every place outside the subset is listed at once.
use v5.36;
use PerCUDA;

sub helper ($word) { return $word->size }    # <- error

sub several :Kernel ($word) {
    my $found = $word =~ /b/x;
    my $safe  = $found && -e $word;
    return $safe + helper($word);
}
