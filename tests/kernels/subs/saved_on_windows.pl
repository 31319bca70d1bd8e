use v5.36;
use PerCUDA;

# args: n=3
# A byte-order mark, and lines that end in CRLF, in a string too.
## no critic (ProhibitImplicitNewlines)
sub lines :Kernel ($n) {
    my $text = 'one
two';
    return $n * length $text;
}
