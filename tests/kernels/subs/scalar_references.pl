# args: n=5 v=[3,1,2]
use v5.36;
use PerCUDA;

my $calls = 10;

sub bump ($counter, $by) { $$counter += $by; return }

sub walk ($depth, $total) {
    ${$total}++;
    walk($depth - 1, $total) for $depth > 0 ? (1, 2) : ();
    return;
}

sub swap ($one, $other) { ($one->$*, $other->$*) = ($$other, $$one); return }

sub scalar_references :Kernel ($n, $v) {
    my ($sum, $nodes, $word) = (0, 0, 'text');
    bump(\$sum, $_) for @$v;
    bump(\$calls, 0.5);
    walk($n, \$nodes);
    swap(\$sum, \$word);

    # Each trip has a variable of its own.
    my @squares;
    for my $i (1 .. $n) {
        my $square = $i * $i;
        push @squares, \$square;
    }
    $$_++ for @squares;
    my $chosen = $n > 3 ? \$nodes : \$n;
    $$chosen *= 2;
    my $twice = \$chosen;
    my @kinds = map { ref } $chosen, $twice, $v, { a => 1 };
    return $sum, $word, $nodes, $calls, $$$twice, $chosen == \$nodes, $chosen == \$$chosen, @kinds, map { $$_ } @squares;
}
