# args: v=[10,9,100,-3,2.5,9]
# args: v=[]
# sort by text, by a named sub, by a reference, with a prototype, reversed, nested and in place.
## no critic (ProhibitReverseSortBlock)
use v5.36;
use PerCUDA;

sub descending { return $b <=> $a }
sub by_size :prototype($$) ($p, $q) { return abs $p <=> abs $q }

sub sorts :Kernel ($v) {
    my $by_digit = sub { $a % 10 <=> $b % 10 };
    my @in_place = @$v;
    @in_place = sort { $a - $b } @in_place;
    return (
        [ sort map { int } @$v ],
        [ sort descending @$v ],
        [ sort by_size @$v ],
        [ sort $by_digit @$v ],
        [ reverse sort { $a % 10 <=> $b % 10 } @$v ],
        [ sort { $b cmp $a } qw(pear Fig apple fig) ],
        \@in_place,
    );
}
