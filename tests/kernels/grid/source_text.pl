# args: in:i=[1,2,-3] out:d=zeros:3x9
# POD, comments, loose layout, text after the end marker, and each way to write a number.
## no critic (ProhibitLeadingZeros)
use v5.36;
use PerCUDA;

=head1 NAME

literals - none of this is code: sub broken { $nothing->[ ; }

=cut

sub literals
    :Kernel( size => "in", )
    ($in,    # a comment among the parameters )
     $out)
{
    my $v = $in->[ $x ];;    # a brace } and a quote " in a comment
    $out->[$x][0] = $v * 1_000_000 + 1_2;
    $out->[$x][1] = $v * 0xFF + 0xdead_BEEF;
    $out->[$x][2] = $v * 0755 + 0o17 + 00;

=pod

    $v = 0;

=cut

    $out->[$x][3] = $v * 0b1010_0101 - 0b1;
    $out->[$x][4] = $v * .5 + 2. + 1_0.2_5;
    $out->[$x][5] = $v * 1e3 + 2.5E-2 - 1e+1;
    $out
        -> [$x]    # the row
           [6]     # the column
        = $v
        * 0.1;
    $out->[$x][7]=$v-1-$#$in;# the first hash sign on this line starts no comment
    $out->[$x][8] += $v * $_ for 1..3
}

1;

__END__
Nor is this code: } } $out->[ = "
