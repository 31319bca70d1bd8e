# args: point={"x":1,"y":2.5,"tags":[3]}
# Records are copied, merged, sliced, tested and emptied of a key.
use v5.36;
use PerCUDA;

sub records :Kernel ($point) {
    my %copy  = %$point;
    my $moved = { %copy, x => 10, z => undef };
    @copy{qw(x y)} = @copy{qw(y x)};
    push $copy{tags}->@*, 4;
    my $removed = delete $point->{y};
    $point->{seen} ||= 1;
    return (\%copy, $moved, $removed, exists $moved->{z}, defined $moved->{z}, exists $point->{y}, scalar keys %copy);
}
