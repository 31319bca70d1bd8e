# The second warp of each block has 16 lanes, and the last block has spare threads.
# args: in:i=iota:100 out:q=zeros:100
# reference: interp
use v5.36;
use PerCUDA ':block';

sub short_warp :Kernel(size => 'in', block => [48]) ($in, $out) {
    my $value = $in->[$x] // -1;
    my $lanes = thread_index(0) < 32 ? 32 : 16;
    my $from  = lane() + 5 < $lanes  ? $x + 5 : $x;
    die "the shuffle is wrong\n" if shuffle_down($value, 5) != ($from < @$in ? $from : -1);
    die "the ballot is wrong\n"  if ballot(1) != (1 << $lanes) - 1;
    sync_threads();
    my $present = ballot($x < @$in);
    $out->[$x] = $present if $x < @$in;
}
