# args: n=3
# The context reaches through return, ?:, || and nested calls.
use v5.36;
use PerCUDA;

sub context ()  { return wantarray ? 'list' : defined wantarray ? 'scalar' : 'void' }
sub relay ()    { return context() }
sub three ($n)  { return ($n, $n + 1, $n + 2) }
sub array ($n)  { my @v = (7) x $n; return @v }
sub either ($n) { return $n ? array($n) : three($n) }
sub mapped ($n) { return map { ($_, $_) } 1 .. $n }

sub contexts :Kernel ($n) {
    my @list    = (relay(), scalar relay(), 0 || relay(), relay() || 0);
    my @scalars = (scalar three($n), scalar either($n), scalar either(0), scalar mapped($n), (three($n))[-2]);
    my $count   = () = three($n);
    return (\@list, \@scalars, $count, relay());
}
