# args: word="abc"
# error: (?s)method call.*regular expression.*eval
# Every place outside the subset is listed at once.
use v5.36;
use PerCUDA;

sub helper ($word) { return $word->size }    # <- error

sub several :Kernel ($word) {
    my $found = $word =~ /b/x;
    my $safe  = eval { 1 / $found };
    return $safe + helper($word);
}
