# args: text="aabbccdd--Hello"
# Each flag of `tr`.
use v5.36;
use PerCUDA;

sub translate :Kernel ($text) {
    (my $swapped = $text) =~ tr/a-d/c-ea/;
    my ($squeezed, $deleted, $others) = ($text) x 3;
    my @counts = ($squeezed =~ tr/a-c/xxy/s, $deleted =~ tr/a-d/A/d, $others =~ tr/a-z/_/cs);
    my @all = ($text, 'cab');
    tr/abca/123/ for @all;
    return $swapped, $squeezed, $deleted, $others, @counts, @all, $text =~ tr/a-y/b-z/r, $text =~ tr/a-z//cdr;
}
