# args: in:i=[5,0,7,0] out=zeros:4x2
# A `my` inside an expression lasts to the end of the block, and is undef where it was skipped.
## no critic (ProhibitConditionalDeclarations)
use v5.36;
use PerCUDA;

sub skipped :Kernel(size => 'in') ($in, $out) {
    if ($in->[$x] && (my $doubled = 2 * $in->[$x]) > 10) {
        $out->[$x][0] = $doubled;
    }
    else {
        $out->[$x][0] = $doubled // -1;
    }
    my $chosen = $x % 2 ? 1 : (my $even = $x + 3);
    $out->[$x][1] = $chosen + ($even // 100);
}
