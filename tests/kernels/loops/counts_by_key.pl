# args: reads=["GATTACAGATT","ACAGA","","1212"] k=3 before={"GAT":10,"other":1}
# args: reads=["GATTACAGATTACAGATT"] k=9 before={}
use v5.36;
use PerCUDA;

sub kmers :Kernel ($reads, $k, $before) {
    for my $read (@$reads) {    # <- parallel
        $before->{ substr $read, $_, $k }++ for 0 .. length($read) - $k;
    }
    return scalar keys %$before;
}
