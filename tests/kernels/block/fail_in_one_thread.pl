# The others would wait for ever for the thread that fails, or divide by what it never gave them.
# args: in=iota:4 at=0
# args: in=iota:4 at=1
# args: in=iota:4 at=2
# error: index 45 is out of range[\s\S]*\$x = 109\), which is thread 45 of block 1
use v5.36;
use PerCUDA ':block';

sub fails :Kernel(size => [1280], block => [64]) ($in, $at) {
    my @goes_on :Shared(1);
    my $index = block_index(0) > 0 && thread_index(0) % 16 == 13 && thread_index(0) > 32 ? thread_index(0) : 1;
    $goes_on[0] = 1 if thread_index(0) == 45;
    my $one = $at == 0 ? 0 + $in->[$index] : 1;    # <- error
    $one = 1 / shuffle($one, 13);
    sync_threads();
    while ($goes_on[0]) {
        sync_threads();
        $one *= $in->[$index] if $at > 0;          # <- error
        $one = shuffle_xor($one, 1) if $at == 2;
        $goes_on[0] = 0 if thread_index(0) == 45;
        sync_threads();
    }
}
